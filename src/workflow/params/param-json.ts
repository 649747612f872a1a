import { isJsonText } from '../../values/exact-json.ts';
import { closingQuote, depthChange, jsonTokens } from '../forms/json-tokens.ts';
import type { SuppliedValue } from './param-set.ts';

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
