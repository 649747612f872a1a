import { closingQuote } from '../../values/exact-json.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type JsonObject } from '../../values/json.ts';
import { survivesAsNumber } from './scalars.ts';

/** The tokens of text that `JSON.parse` accepts, as written. Parsing alone loses repeated names and numbers' digits. */
export function* jsonTokens(text: string): Generator<string> {
  const tokenStart = /["{}[\],:]|[^\s"{}[\],:]+/g;
  for (let match = tokenStart.exec(text); match; match = tokenStart.exec(text)) {
    if (match[0] === '"') tokenStart.lastIndex = closingQuote(text, match.index) + 1;
    yield text.slice(match.index, tokenStart.lastIndex);
  }
}

export function depthChange(token: string): number {
  if (token === '{' || token === '[') return 1;
  return token === '}' || token === ']' ? -1 : 0;
}

const MAX_DEPTH = 100;

/** Parses exactly one JSON object. Rejects what parsers disagree on: duplicate keys, and numbers that would round. */
export function parseStrictObject(text: string): JsonObject {
  const source = text.replace(/^\uFEFF/, '');
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch (error) {
    throw new Failure(`expected exactly one JSON object: ${messageOf(error)}`);
  }
  if (!isObject(value)) throw new Failure('input must be a JSON object, such as {"name": "value"}');
  checkTokens(source);
  return value;
}

function checkTokens(text: string): void {
  const namesByDepth: Set<string>[] = [];
  let previous = '';
  for (const token of jsonTokens(text)) {
    const change = depthChange(token);
    if (change > 0 && namesByDepth.push(new Set()) > MAX_DEPTH) {
      throw new Failure(`JSON nesting exceeds the maximum depth of ${MAX_DEPTH}`);
    }
    if (change < 0) namesByDepth.pop();
    if (token === ':') {
      const name: string = JSON.parse(previous);
      const names = namesByDepth.at(-1);
      if (names?.has(name)) throw new Failure(`duplicate JSON member ${JSON.stringify(name)}`);
      names?.add(name);
    }
    if (/^[-\d]/.test(token) && !survivesAsNumber(token)) {
      throw new Failure(`the number ${token.slice(0, 40)} is too large to be kept exactly; send it as a string`);
    }
    previous = token;
  }
}
