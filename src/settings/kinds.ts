import { parseDuration } from '../values/duration.ts';
import { isObject, type Json, type JsonObject } from '../values/json.ts';

/** A type of setting. Variables arrive as text, so each kind reads text as well as its own YAML form. */
export interface Kind<T> {
  readonly schema: JsonObject;
  read(value: Json): T;
}

/** Never holds the value, which may be a credential. `within` leads from the setting's key to the faulty part. */
export class BadValue extends Error {
  constructor(
    expected: string,
    readonly within: readonly (string | number)[] = [],
  ) {
    super(`must be ${expected}`);
  }
}

export const text: Kind<string> = {
  schema: { type: 'string' },
  read(value): string {
    if (typeof value !== 'string') throw new BadValue('a string');
    return value;
  },
};

export const toggle: Kind<boolean> = {
  schema: { type: 'boolean' },
  read(value): boolean {
    const word = typeof value === 'object' ? '' : String(value);
    if (/^(true|t|1|yes|on)$/i.test(word)) return true;
    if (/^(false|f|0|no|off)$/i.test(word)) return false;
    throw new BadValue('true or false');
  },
};

export const names: Kind<string[]> = {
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

/** A block that its reader checks, so that a fault in it stops nothing else. */
export const block: Kind<Json> = { schema: { type: 'object' }, read: (value) => value };

export function oneOf<T extends string>(...choices: T[]): Kind<T> {
  return {
    schema: { enum: choices },
    read(value): T {
      const choice = choices.find((candidate) => candidate === value);
      if (!choice) throw new BadValue(choices.join(' or '));
      return choice;
    },
  };
}

export const timeZone: Kind<string> = {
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

export const queueLimits: Kind<Map<string, number>> = {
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

export const port: Kind<number> = {
  schema: { type: 'integer', minimum: 0, maximum: 65_535 },
  read(value): number {
    const isPort = typeof value !== 'object' && /^\d+$/.test(String(value)) && Number(value) <= 65_535;
    if (!isPort) throw new BadValue('a port number from 0 to 65535');
    return Number(value);
  },
};

/** In milliseconds. */
export const duration: Kind<number> = {
  schema: { type: 'string' },
  read(value): number {
    const ms = typeof value === 'string' ? (parseDuration(value, { days: true }) ?? 0) : 0;
    if (ms <= 0) throw new BadValue('a positive duration, such as 90m or 24h');
    return ms;
  },
};
