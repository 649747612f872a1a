import { formatValue } from './format.ts';
import { checkLength, joinWithinLimit, type Meter } from './limits.ts';
import { typeName, type Value } from './value.ts';

const MAX_WIDTH = 1_000_000;
const DIRECTIVE = /%([-+# 0]*)(\d+|(?:\[\d+\])?\*)?(?:\.((?:\[\d+\])?\*|\d*))?(\[\d+\])?(.?)/gsu;

/** Go's Sprintf, which reports a misused directive in its output instead of failing. */
export function printf(format: string, args: readonly Value[], meter: Meter): string {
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
    const text = formatValue(verb === 'T' ? typeName(value) : value, meter, {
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
  const extra = args.slice(next).map((arg) => (arg === null ? '<nil>' : `${typeName(arg)}=${formatValue(arg, meter)}`));
  return `${text}%!(EXTRA ${joinWithinLimit(extra, ', ')})`;
}
