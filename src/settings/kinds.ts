import { isObject, type Json, type JsonObject } from '../values/json.ts';
import { parseDuration } from '../values/time.ts';
import { BadValue, scalar, text, type Validator, validator } from '../values/validator.ts';

export const toggle = scalar({ type: 'boolean' }, 'true or false', (word) => {
  if (/^(true|t|1|yes|on)$/i.test(word)) return true;
  return /^(false|f|0|no|off)$/i.test(word) ? false : undefined;
});

export const names: Validator<string[]> = {
  schema: { type: ['array', 'string'], items: { type: 'string' } },
  read(value): string[] {
    const items = typeof value === 'string' ? value.split(',') : value;
    if (!Array.isArray(items) || !items.every((item) => typeof item === 'string')) {
      throw new BadValue('a list of names');
    }
    // An empty prefix would match every variable.
    return items.map((item) => item.trim()).filter((item) => item !== '');
  },
};

export const httpUrl = scalar(text.schema, 'an http or https URL', (written) =>
  /^https?:\/\//.test(written) && URL.canParse(written) ? written.replace(/\/+$/, '') : undefined,
);

/** A block that is validated by whoever reads it, so that an error in it blocks nothing else. */
export const block: Validator<Json> = { schema: { type: 'object' }, read: (value) => value };

export const timeZone: Validator<string> = {
  schema: { type: 'string' },
  read(value): string {
    const zone = text.read(value);
    try {
      new Intl.DateTimeFormat('en', { timeZone: zone });
    } catch {
      throw new BadValue('the name of a time zone, such as Europe/Lisbon');
    }
    return zone;
  },
};

export const queueLimits: Validator<Map<string, number>> = {
  schema: {
    type: 'array',
    items: {
      type: 'object',
      required: ['name'],
      properties: {
        name: { type: 'string' },
        max_concurrency: { type: 'integer', minimum: 0, default: 1 },
        max_active_runs: { type: 'integer', minimum: 0, deprecated: true },
      },
    },
  },
  read(value): Map<string, number> {
    if (!Array.isArray(value)) throw new BadValue('a list of {name, max_concurrency}');
    const limits = new Map<string, number>();
    for (const [index, queue] of value.entries()) {
      if (!isObject(queue)) throw new BadValue('a map with name and max_concurrency', [index]);
      const { name } = queue;
      if (typeof name !== 'string' || name === '') throw new BadValue('a non-empty string', [index, 'name']);
      if (limits.has(name)) throw new BadValue(`unique, but "${name}" is declared twice`, [index, 'name']);
      limits.set(name, limitAt(queue, index, 'max_active_runs') || limitAt(queue, index, 'max_concurrency') || 1);
    }
    return limits;
  },
};

function limitAt(queue: JsonObject, index: number, key: string): number {
  const written = queue[key] ?? 0;
  if (typeof written === 'object' || !/^\d+$/.test(String(written))) throw new BadValue('a whole number', [index, key]);
  return Number(written);
}

export const port = scalar(
  { type: 'integer', minimum: 0, maximum: 65_535 },
  'a port number from 0 to 65535',
  (digits) => (/^\d+$/.test(digits) && Number(digits) <= 65_535 ? Number(digits) : undefined),
);

export function positiveInteger(expected = 'a whole number above 0'): Validator<number> {
  return scalar({ type: 'integer', minimum: 1 }, expected, (digits) =>
    /^[1-9]\d{0,8}$/.test(digits) ? Number(digits) : undefined,
  );
}

/** In milliseconds. */
export const duration = validator({ type: 'string' }, 'a positive duration, such as 90m or 24h', (value) => {
  const ms = typeof value === 'string' ? (parseDuration(value, { days: true }) ?? 0) : 0;
  return ms > 0 ? ms : undefined;
});
