import { Failure } from '../../values/failure.ts';
import { closingQuote } from '../forms/json-tokens.ts';
import type { SuppliedValue } from './param-set.ts';

interface WrittenValue extends SuppliedValue {
  readonly isQuoted: boolean;
}

const ESCAPES: Readonly<Record<string, string>> = { '"': '"', '\\': '\\', n: '\n', t: '\t' };

/**
 * Splits `a SIZE=3 NOTE="x y"`. With `hasReferences` the text is yet to be resolved, and the spaces, quotes and `=`
 * inside a `${...}` belong to the reference.
 */
export function splitParamText(text: string, hasReferences = false): SuppliedValue[] {
  return scanParamText(text, hasReferences).map(({ isQuoted: _, ...value }) => value);
}

export function scanParamText(text: string, hasReferences = false): WrittenValue[] {
  const shape = hasReferences ? text.replace(/\$\{[^{}]*\}/g, (reference) => '$'.repeat(reference.length)) : text;
  const tokenStart = /(?=\S)(?:[^\s="`]+=)?/g;
  const word = /(?:`[^`]*`)?\S*/y;
  const values: WrittenValue[] = [];
  for (let match = tokenStart.exec(shape); match; match = tokenStart.exec(shape)) {
    const start = tokenStart.lastIndex;
    const name = match[0] === '' ? undefined : text.slice(match.index, start - 1);
    const isQuoted = shape[start] === '"';
    word.lastIndex = start;
    const end = isQuoted ? endOfQuoted(shape, start, name) : start + (word.exec(shape)?.[0].length ?? 0);
    const value = isQuoted ? unescaped(text.slice(start + 1, end - 1)) : text.slice(start, end);
    values.push(name === undefined ? { value, isQuoted } : { name, value, isQuoted });
    tokenStart.lastIndex = end;
  }
  return values;
}

function endOfQuoted(text: string, open: number, name: string | undefined): number {
  const close = closingQuote(text, open);
  const subject = `invalid parameter value${name === undefined ? '' : ` for "${name}"`}`;
  if (close === text.length) throw new Failure(`${subject}: the quote at character ${open + 1} is never closed`);
  if (/\S/.test(text.charAt(close + 1))) {
    throw new Failure(
      `${subject}: expected a space after the quote at character ${close + 1}; write \\" for a quote inside a value`,
    );
  }
  return close + 1;
}

function unescaped(quoted: string): string {
  // A line continuation marks the value as shell text, whose backslashes are the shell's.
  const isShellText = /\\\r?\n/.test(quoted.replaceAll('\\\\', ''));
  return quoted.replace(/\\(["\\nt])/g, (pair, char: string) =>
    isShellText && char !== '"' ? pair : (ESCAPES[char] ?? pair),
  );
}

/** A value as `splitParamText` reads it back. */
export function quoteParamValue(value: string): string {
  if (/^[^\s"`]+$/.test(value)) return value;
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\t', '\\t')}"`;
}
