import { messageOf } from '../values/failure.ts';
import { isObject, type JsonObject } from '../values/json.ts';

type Decoded = { readonly value: JsonObject } | { readonly problem: string };

/** Deeper values would overflow the stack of whatever walks them, in every later request. */
const MAX_DEPTH = 64;

/** Reads the arguments of a tool call. Blank text is an empty object. */
export function decodeArguments(text: string): Decoded {
  try {
    const value: unknown = JSON.parse(text.trim() || '{}');
    if (!isObject(value)) return undecodable('they must be a JSON object');
    const excess = findExcess(text);
    return excess === undefined ? { value } : undecodable(excess);
  } catch (error) {
    return undecodable(messageOf(error));
  }
}

function undecodable(reason: string): Decoded {
  return { problem: `could not decode arguments: ${reason}` };
}

/** Finds nesting or numbers that are valid JSON but unsafe here. A long id would otherwise be rounded silently. */
function findExcess(json: string): string | undefined {
  let depth = 0;
  for (const [token] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|\d[\d.eE+-]*/g)) {
    if (token === '{' || token === '[') depth += 1;
    else if (token === '}' || token === ']') depth -= 1;
    else if (token[0] !== '"' && !isExact(token))
      return `the number ${token.slice(0, 40)} is too large to keep exactly`;
    if (depth > MAX_DEPTH) return `they are nested more than ${MAX_DEPTH} deep`;
  }
  return undefined;
}

function isExact(number: string): boolean {
  return /^\d+$/.test(number) ? Number.isSafeInteger(Number(number)) : Number.isFinite(Number(number));
}
