import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type JsonObject } from '../../values/json.ts';
import { depthChange, jsonTokens } from './json-tokens.ts';
import { survivesAsNumber } from './scalars.ts';

const MAX_DEPTH = 100;

/** One JSON object and nothing else, refused if two readers could take it to mean different things. */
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
