import { Failure } from '../../failure.ts';
import { formatValue } from '../format.ts';
import { checkLength, joinWithinLimit, type WorkBudget } from '../limits.ts';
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
    indent: fixed([int, text], ([width, value], budget) => indent(value, width, budget)),
    nindent: fixed([int, text], ([width, value], budget) => `\n${indent(value, width, budget)}`),
    replace: fixed([text, text, text], ([old, replacement, value], budget) => {
      const parts = splitText(value, old, budget);
      return joinWithinLimit(old === '' ? ['', ...parts, ''] : parts, replacement);
    }),
    plural: fixed([text, text, int], ([one, many, count]) => (count === 1 ? one : many)),
    cat: spaced((part) => part),
    quote: spaced((part) => quote(part)),
    squote: spaced((part) => `'${part}'`),
    toString: fixed([anything], ([value], budget) => formatValue(value, budget)),
    toStrings: fixed([anything], ([value], budget) => textsOf(value, budget)),
    join: fixed([text, anything], ([separator, value], budget) => joinWithinLimit(textsOf(value, budget), separator)),
    sortAlpha: fixed([anything], ([value], budget) => textsOf(value, budget).sort(compareText)),
    splitList: fixed([text, text], ([separator, value], budget) => splitText(value, separator, budget)),
    split: fixed([text, text], ([separator, value], budget) => numbered(splitText(value, separator, budget))),
    splitn: fixed([text, int, text], ([separator, count, value], budget) => {
      const parts = splitText(value, separator, budget);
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

function indent(value: string, width: number, budget: WorkBudget): string {
  const margin = repeat(' ', width);
  return margin + joinWithinLimit(splitText(value, '\n', budget), `\n${margin}`);
}

export function splitText(value: string, separator: string, budget: WorkBudget): string[] {
  const parts = separator === '' ? [...value] : value.split(separator);
  budget.spend(parts.length / 2);
  return parts;
}

function numbered(parts: readonly string[]): Dict {
  return new Map(parts.map((part, index) => [`_${index}`, part]));
}

function textsOf(value: Value, budget: WorkBudget): string[] {
  const items = Array.isArray(value) ? value : [value];
  budget.spend(items.length / 8);
  return items.filter((item) => item !== null).map((item) => formatValue(item, budget));
}

function spaced(wrap: (part: string) => string): TemplateFunction {
  return variadic([], anything, (args, budget) => joinWithinLimit(textsOf(args, budget).map(wrap), ' '));
}

/** Go's `path` package. The `os` twins are the same wherever paths use `/`. */
export function pathFunctions(): FunctionTable {
  const base = fixed([text], ([path]) => path.split('/').findLast(Boolean) ?? (path === '' ? '.' : '/'));
  const dir = fixed([text], ([path]) => cleanPath(path.slice(0, path.lastIndexOf('/') + 1)));
  const clean = fixed([text], ([path]) => cleanPath(path));
  const ext = fixed([text], ([path]) =>
    path.lastIndexOf('.') > path.lastIndexOf('/') ? path.slice(path.lastIndexOf('.')) : '',
  );
  const isAbs = fixed([text], ([path]) => path.startsWith('/'));
  return { base, dir, clean, ext, isAbs, osBase: base, osDir: dir, osClean: clean, osExt: ext, osIsAbs: isAbs };
}

function cleanPath(path: string): string {
  const root = path.startsWith('/') ? '/' : '';
  const kept: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '..' || root === '') kept.push(segment);
  }
  return root + kept.join('/') || '.';
}
