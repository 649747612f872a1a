import { Failure } from '../failure.ts';
import { checkDepth, joinWithinLimit, type Meter } from './limits.ts';
import { hex } from './literals.ts';
import { sortedEntries, type Value } from './value.ts';

/** JSON as Go writes it: keys sorted, and `<`, `>` and `&` escaped unless `raw`. */
export function formatJson(value: Value, meter: Meter, { pretty = false, raw = false } = {}): string {
  const escaped = raw ? /[\u2028\u2029]/g : /[<>&\u2028\u2029]/g;
  const lineAt = (depth: number): string => (pretty ? `\n${'  '.repeat(depth)}` : '');
  const format = (item: Value, depth: number): string => {
    checkDepth(depth);
    meter.spend(1);
    if (typeof item === 'string') {
      meter.spendOnText(item);
      return JSON.stringify(item).replace(escaped, (character) => `\\u${hex(character.charCodeAt(0), 4)}`);
    }
    if (typeof item === 'number' && !Number.isFinite(item)) throw new Failure(`JSON cannot hold ${item}`);
    if (item === null || typeof item !== 'object') return String(item);
    const parts = Array.isArray(item)
      ? item.map((element) => format(element, depth + 1))
      : sortedEntries(item).map(
          ([key, element]) => `${format(key, depth)}:${pretty ? ' ' : ''}${format(element, depth + 1)}`,
        );
    const inner =
      parts.length > 0 ? lineAt(depth + 1) + joinWithinLimit(parts, `,${lineAt(depth + 1)}`) + lineAt(depth) : '';
    return Array.isArray(item) ? `[${inner}]` : `{${inner}}`;
  };
  return format(value, 0);
}
