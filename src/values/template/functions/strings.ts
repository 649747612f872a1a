import { Failure } from '../../failure.ts';
import { formatValue } from '../format.ts';
import { checkLength, joinWithinLimit, type Meter } from '../limits.ts';
import { quote } from '../literals.ts';
import { compareText, type Dict, fromBytes, toBytes, type Value } from '../value.ts';
import { anything, type FunctionTable, fixed, int, type TemplateFunction, text, variadic } from './signature.ts';

export function stringFunctions(): FunctionTable {
  const trimAll = fixed([text, text], ([characters, value]) =>
    trim(value, (character) => characters.includes(character)),
  );
  return {
    upper: fixed([text], ([value]) => mapCase(value, (part) => part.toUpperCase())),
    lower: fixed([text], ([value]) => mapCase(value, (part) => part.toLowerCase())),
    title: fixed([text], ([value]) =>
      value.replace(/(?<=^|\p{White_Space}|[^\w\P{ASCII}])\p{Ll}/gu, (letter) =>
        mapCase(letter, (part) => part.toUpperCase()),
      ),
    ),
    trim: fixed([text], ([value]) => trim(value, (character) => /\p{White_Space}/u.test(character))),
    trimAll,
    trimall: trimAll,
    trimPrefix: fixed([text, text], ([prefix, value]) =>
      value.startsWith(prefix) ? value.slice(prefix.length) : value,
    ),
    trimSuffix: fixed([text, text], ([suffix, value]) =>
      value.endsWith(suffix) ? value.slice(0, value.length - suffix.length) : value,
    ),
    contains: fixed([text, text], ([part, value]) => value.includes(part)),
    hasPrefix: fixed([text, text], ([prefix, value]) => value.startsWith(prefix)),
    hasSuffix: fixed([text, text], ([suffix, value]) => value.endsWith(suffix)),
    trunc: fixed([int, text], ([size, value]) => (size < 0 ? cutBytes(value, size) : cutBytes(value, 0, size))),
    substr: fixed([int, int, text], ([start, end, value]) =>
      cutBytes(value, Math.max(start, 0), end < 0 ? undefined : end),
    ),
    repeat: fixed([int, text], ([count, value]) => repeat(value, count)),
    indent: fixed([int, text], ([width, value], meter) => indent(value, width, meter)),
    nindent: fixed([int, text], ([width, value], meter) => `\n${indent(value, width, meter)}`),
    replace: fixed([text, text, text], ([old, replacement, value], meter) => {
      const parts = splitText(value, old, meter);
      return joinWithinLimit(old === '' ? ['', ...parts, ''] : parts, replacement);
    }),
    plural: fixed([text, text, int], ([one, many, count]) => (count === 1 ? one : many)),
    cat: spaced((part) => part),
    quote: spaced((part) => quote(part)),
    squote: spaced((part) => `'${part}'`),
    toString: fixed([anything], ([value], meter) => formatValue(value, meter)),
    toStrings: fixed([anything], ([value], meter) => textsOf(value, meter)),
    join: fixed([text, anything], ([separator, value], meter) => joinWithinLimit(textsOf(value, meter), separator)),
    sortAlpha: fixed([anything], ([value], meter) => textsOf(value, meter).sort(compareText)),
    splitList: fixed([text, text], ([separator, value], meter) => splitText(value, separator, meter)),
    split: fixed([text, text], ([separator, value], meter) => numbered(splitText(value, separator, meter))),
    splitn: fixed([text, int, text], ([separator, count, value], meter) => {
      const parts = splitText(value, separator, meter);
      if (count === 0) return new Map();
      if (count < 0 || count >= parts.length) return numbered(parts);
      return numbered([...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)]);
    }),
  };
}

/** Go changes case one character at a time, and leaves those that would become two, such as ß. */
function mapCase(value: string, change: (part: string) => string): string {
  return value.replace(/\p{ASCII}+|./gsu, (part) => (change(part).length === part.length ? change(part) : part));
}

function trim(value: string, isTrimmed: (character: string) => boolean): string {
  const characters = [...value];
  const start = characters.findIndex((character) => !isTrimmed(character));
  const end = characters.findLastIndex((character) => !isTrimmed(character));
  return start < 0 ? '' : characters.slice(start, end + 1).join('');
}

/** Counts bytes, as Sprig does, but leaves out a character that the cut would break. */
function cutBytes(value: string, start: number, end?: number): string {
  const bytes = toBytes(value);
  const isInsideCharacter = (index: number): boolean => ((bytes[index] ?? 0) & 0xc0) === 0x80;
  let from = start < 0 ? Math.max(bytes.length + start, 0) : start;
  let to = end ?? bytes.length;
  while (isInsideCharacter(from)) from++;
  while (isInsideCharacter(to)) to--;
  return fromBytes(bytes.subarray(from, to));
}

function repeat(value: string, count: number): string {
  if (count < 0) throw new Failure('negative count');
  checkLength(value.length * count);
  return value === '' ? '' : value.repeat(count);
}

function indent(value: string, width: number, meter: Meter): string {
  const margin = repeat(' ', width);
  return margin + joinWithinLimit(splitText(value, '\n', meter), `\n${margin}`);
}

export function splitText(value: string, separator: string, meter: Meter): string[] {
  const parts = separator === '' ? [...value] : value.split(separator);
  meter.spend(parts.length / 2);
  return parts;
}

function numbered(parts: readonly string[]): Dict {
  return new Map(parts.map((part, index) => [`_${index}`, part]));
}

function textsOf(value: Value, meter: Meter): string[] {
  const items = Array.isArray(value) ? value : [value];
  meter.spend(items.length / 8);
  return items.filter((item) => item !== null).map((item) => formatValue(item, meter));
}

function spaced(wrap: (part: string) => string): TemplateFunction {
  return variadic([], anything, (args, meter) => joinWithinLimit(textsOf(args, meter).map(wrap), ' '));
}
