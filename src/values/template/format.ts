import { type Directive, formatScalar } from './format-scalar.ts';
import { checkDepth, joinWithinLimit, type Meter } from './limits.ts';
import { sortedEntries, typeName, type Value } from './value.ts';

const PLAIN: Directive = { verb: 'v', flags: '' };

/** A value as Go's fmt prints it. The directive applies to each scalar inside a list or map. */
export function formatValue(value: Value, meter: Meter, directive = PLAIN): string {
  const isGoSyntax = directive.verb === 'v' && directive.flags.includes('#');
  const format = (item: Value, depth: number): string => {
    checkDepth(depth);
    meter.spend(1);
    if (item === null && depth > 0) return isGoSyntax ? 'interface {}(nil)' : '<nil>';
    if (item === null || typeof item !== 'object') {
      const text = formatScalar(item, directive);
      meter.spendOnText(text);
      return text;
    }
    const parts = Array.isArray(item)
      ? item.map((element) => format(element, depth + 1))
      : sortedEntries(item).map(([key, element]) => `${format(key, depth)}:${format(element, depth + 1)}`);
    if (isGoSyntax) return `${typeName(item)}{${joinWithinLimit(parts, ', ')}}`;
    return `${Array.isArray(item) ? '' : 'map'}[${joinWithinLimit(parts, ' ')}]`;
  };
  return format(value, 0);
}

/** Go's Sprint: a space goes between two neighbours when neither is a string. */
export function formatAll(values: readonly Value[], meter: Meter): string {
  const parts = values.map((value, index) => {
    const isSpaced = index > 0 && typeof value !== 'string' && typeof values[index - 1] !== 'string';
    return (isSpaced ? ' ' : '') + formatValue(value, meter);
  });
  return joinWithinLimit(parts, '');
}
