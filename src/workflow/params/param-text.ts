import { closingQuote, isJsonText } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { depthChange, jsonTokens } from '../forms/strict-json.ts';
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

/** Quotes a value so that `splitParamText` reads it back unchanged. */
export function quoteParamValue(value: string): string {
  if (/^[^\s"`]+$/.test(value)) return value;
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\t', '\\t')}"`;
}

export function isJsonContainer(text: string): boolean {
  return /^[[{]/.test(text) && isJsonText(text);
}

/** The members of a JSON object or array. A string gives its text, and any other value its JSON, digit for digit. */
export function splitParamJson(json: string): SuppliedValue[] {
  const values: SuppliedValue[] = [];
  let depth = 0;
  let name: string | undefined;
  let member = '';
  for (const token of jsonTokens(json.slice(1, -1).concat(','))) {
    depth += depthChange(token);
    if (depth > 0 || (token !== ':' && token !== ',')) {
      member += token;
      continue;
    }
    const text: string = member.startsWith('"') ? JSON.parse(member) : member;
    if (token === ':') name = text;
    else if (member !== '') values.push(name === undefined ? { value: text } : { name, value: text });
    member = '';
  }
  return values;
}

/**
 * Resolves JSON that holds references, such as `{"note": "${NOTE}", "size": ${SIZE}}`, so that each reference fills
 * one string or one value whatever it holds. Gives nothing if the text is not such JSON.
 */
export async function resolveParamJson(
  text: string,
  resolve: (text: string) => Promise<string>,
): Promise<string | undefined> {
  const pieces = splitAtStringsAndReferences(text);
  if (!isJsonContainer(pieces.map((piece) => (isReference(piece) ? '0' : piece)).join(''))) return undefined;
  let json = '';
  for (const piece of pieces) {
    if (isReference(piece)) {
      const value = await resolve(piece);
      json += isJsonText(value) ? value : JSON.stringify(value);
    } else {
      json += piece.startsWith('"') ? JSON.stringify(await resolve(JSON.parse(piece))) : piece;
    }
  }
  return json;
}

function splitAtStringsAndReferences(text: string): string[] {
  const pieces: string[] = [];
  const piece = /"|\$\{[^{}]*\}|\$\w*|[^"$]+/g;
  for (let match = piece.exec(text); match; match = piece.exec(text)) {
    if (match[0] === '"') piece.lastIndex = closingQuote(text, match.index) + 1;
    pieces.push(text.slice(match.index, piece.lastIndex));
  }
  return pieces;
}

function isReference(piece: string): boolean {
  return piece.startsWith('$');
}
