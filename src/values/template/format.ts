import { Failure } from '../failure.ts';
import { type Directive, formatScalar } from './format-scalar.ts';
import { checkDepth, checkLength, joinWithinLimit, type WorkBudget } from './limits.ts';
import { hex } from './literals.ts';
import { sortedEntries, typeName, type Value } from './value.ts';

const PLAIN: Directive = { verb: 'v', flags: '' };

/** A value as Go's fmt prints it. The directive applies to each scalar inside a list or map. */
export function formatValue(value: Value, budget: WorkBudget, directive = PLAIN): string {
  const isGoSyntax = directive.verb === 'v' && directive.flags.includes('#');
  const format = (item: Value, depth: number): string => {
    checkDepth(depth);
    budget.spend(1);
    if (item === null && depth > 0) return isGoSyntax ? 'interface {}(nil)' : '<nil>';
    if (item === null || typeof item !== 'object') {
      const text = formatScalar(item, directive);
      budget.spendOnText(text);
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
export function formatAll(values: readonly Value[], budget: WorkBudget): string {
  const parts = values.map((value, index) => {
    const isSpaced = index > 0 && typeof value !== 'string' && typeof values[index - 1] !== 'string';
    return (isSpaced ? ' ' : '') + formatValue(value, budget);
  });
  return joinWithinLimit(parts, '');
}

/** JSON as Go writes it: keys sorted, and `<`, `>` and `&` escaped unless `raw`. */
export function formatJson(value: Value, budget: WorkBudget, { pretty = false, raw = false } = {}): string {
  const escaped = raw ? /[\u2028\u2029]/g : /[<>&\u2028\u2029]/g;
  const lineAt = (depth: number): string => (pretty ? `\n${'  '.repeat(depth)}` : '');
  const format = (item: Value, depth: number): string => {
    checkDepth(depth);
    budget.spend(1);
    if (typeof item === 'string') {
      budget.spendOnText(item);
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

const MAX_WIDTH = 1_000_000;
const DIRECTIVE = /%([-+# 0]*)(\d+|(?:\[\d+\])?\*)?(?:\.((?:\[\d+\])?\*|\d*))?(\[\d+\])?(.?)/gsu;

/** Go's Sprintf, which reports a misused directive in its output instead of failing. */
export function printf(format: string, args: readonly Value[], budget: WorkBudget): string {
  let next = 0;
  let isReordered = false;
  let length = format.length;

  const take = (index: string | undefined): Value | undefined => {
    if (!index) return args[next++];
    isReordered = true;
    const position = Number(index.slice(1, -1));
    if (position >= 1 && position <= args.length) next = position;
    return args[position - 1];
  };

  /** NaN when the size is not a usable number. */
  const sizeOf = (written: string | undefined): number | undefined => {
    if (written === undefined) return undefined;
    const size = written.endsWith('*') ? take(written.slice(0, -1)) : BigInt(written.slice(0, 20));
    return typeof size === 'bigint' && Math.abs(Number(size)) <= MAX_WIDTH ? Number(size) : Number.NaN;
  };

  const expand = (
    _whole: string,
    ...[flags = '', writtenWidth, writtenPrecision, index, verb]: (string | undefined)[]
  ): string => {
    const width = sizeOf(writtenWidth) ?? 0;
    const precision = sizeOf(writtenPrecision);
    const isPrecise = precision === undefined || precision >= 0;
    const complaints = (Number.isNaN(width) ? '%!(BADWIDTH)' : '') + (isPrecise ? '' : '%!(BADPREC)');
    if (!verb) return `${complaints}%!(NOVERB)`;
    if (verb === '%') return `${complaints}%`;
    const value = take(index);
    if (value === undefined) return `${complaints}%!${verb}(${index ? 'BADINDEX' : 'MISSING'})`;
    const text = formatValue(verb === 'T' ? typeName(value) : value, budget, {
      verb: verb === 'T' ? 's' : verb,
      flags: width < 0 ? `${flags}-` : flags,
      width: Math.abs(width) || 0,
      precision: isPrecise ? precision : undefined,
    });
    length += text.length;
    checkLength(length);
    return complaints + text;
  };

  const text = format.replace(DIRECTIVE, expand);
  if (isReordered || next >= args.length) return text;
  const extra = args
    .slice(next)
    .map((arg) => (arg === null ? '<nil>' : `${typeName(arg)}=${formatValue(arg, budget)}`));
  return `${text}%!(EXTRA ${joinWithinLimit(extra, ', ')})`;
}
