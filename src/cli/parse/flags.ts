import { Failure } from '../../values/failure.ts';
import { BadValue, type Validator } from '../../values/validator.ts';

/** The flags that were given, by long name. */
export class Flags {
  constructor(private readonly given: ReadonlyMap<string, readonly string[]>) {}

  has(name: string): boolean {
    return this.given.has(name);
  }

  /** Every value of a repeatable flag, as typed. */
  all(name: string): readonly string[] {
    return this.given.get(name) ?? [];
  }

  verbatim(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  /** Less one pair of surrounding double quotes. An empty value is the same as none. */
  text(name: string): string | undefined {
    return this.verbatim(name)?.replace(/^"(.*)"$/s, '$1') || undefined;
  }

  required(name: string): string {
    const text = this.text(name)?.trim();
    if (!text) throw new Failure(`required flag(s) "${name}" not set: --${name} is required`);
    return text;
  }

  /** The items of a comma-separated value. */
  list(name: string): string[] {
    return (this.text(name) ?? '').split(',').flatMap((item) => item.trim() || []);
  }

  /** The values of a repeatable `key=value` flag. */
  pairs(name: string): Map<string, string> {
    const pairs = new Map<string, string>();
    for (const pair of this.all(name)) {
      const split = pair.indexOf('=');
      const key = pair.slice(0, Math.max(split, 0)).trim();
      if (!key) throw new Failure(`--${name} must use key=value form`);
      if (pairs.has(key)) throw new Failure(`--${name} contains duplicate key "${key}"`);
      pairs.set(key, pair.slice(split + 1));
    }
    return pairs;
  }

  count(name: string): number | undefined {
    if (!this.has(name)) return undefined;
    const text = this.text(name)?.trim() ?? '';
    if (/^\d{1,15}$/.test(text)) return Number(text);
    throw new Failure(`--${name} must be a non-negative integer, not "${text}"`);
  }

  /** Reads a flag as a setting is read. The values of a repeated one are joined with commas. */
  parsed<T>(name: string, validator: Validator<T>): T | undefined {
    try {
      return this.has(name) ? validator.read(this.all(name).join(',')) : undefined;
    } catch (error) {
      throw error instanceof BadValue ? new Failure(`--${name} ${error.message}`) : error;
    }
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const text = this.text(name);
    const chosen = choices.find((choice) => choice === text?.toLowerCase());
    if (text === undefined || chosen) return chosen;
    throw new Failure(`invalid ${name.replaceAll('-', ' ')} '${text}': --${name} takes ${choices.join(', ')}`);
  }
}

/** A date, a date and time in UTC, or RFC 3339, as milliseconds since the epoch. */
export function timeFlag(flags: Flags, name: string): number | undefined {
  const text = flags.text(name);
  if (text === undefined) return undefined;
  const [, date, clock = 'T00:00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:(T\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const at = Date.parse(`${date}${clock}${zone}`);
  // `Date.parse` takes 30 February for a day in March.
  if (date && !Number.isNaN(at) && new Date(date).toISOString().startsWith(date)) return at;
  throw new Failure(`invalid --${name} date "${text}": expected YYYY-MM-DD, YYYY-MM-DDTHH:MM:SS or RFC 3339`);
}

const HOURS_IN: Readonly<Record<string, number>> = { h: 1, d: 24, w: 7 * 24 };

/** A number of hours, days or weeks, as milliseconds. */
export function spanFlag(flags: Flags, name: string): number | undefined {
  // An empty one is refused: taken for no limit, a script's unset variable would make `rm` delete everything.
  if (!flags.has(name)) return undefined;
  const text = flags.text(name) ?? '';
  const [, count, unit = ''] = /^(\d{1,6})([hdw])$/.exec(text) ?? [];
  const hours = HOURS_IN[unit];
  if (!hours) throw new Failure(`invalid --${name} value "${text}": expected a span such as 12h, 7d or 2w`);
  return Number(count) * hours * 3_600_000;
}
