import { isJsonText } from './exact-json.ts';
import { escapeJson } from './json.ts';
import { isEscaped, type Token } from './scan.ts';

/** Whether the token is the whole of a double-quoted string: `"${VAR}"` or `"${VAR.path}"`. */
export function fillsQuotes(text: string, { kind, start, end }: Token): boolean {
  return (
    (kind === 'variable' || kind === 'dotted') && text.startsWith('"${', start - 1) && start > 0 && text[end] === '"'
  );
}

/** Whether the token is the whole value of a JSON member: `"key": "${VAR}"`. */
export function fillsJsonMember(text: string, token: Token): boolean {
  return fillsQuotes(text, token) && /"\s*:\s*$/.test(text.slice(Math.max(0, token.start - 40), token.start - 1));
}

/** The tokens that stand inside a string, when the text is written as a JSON object or array. */
export function tokensInJsonStrings(text: string, tokens: readonly Token[]): Set<Token> {
  const inside = new Set<Token>();
  if (!/^\s*[[{]/.test(text)) return inside;
  let outline = '';
  let copied = 0;
  let isInString = false;
  for (const token of tokens) {
    if (token.start < copied || token.kind === 'dollar') continue;
    const literal = text.slice(copied, token.escaped ? token.start - 1 : token.start);
    for (const { index } of literal.matchAll(/"/g)) if (!isEscaped(literal, index)) isInString = !isInString;
    if (isInString) inside.add(token);
    outline += `${literal}0`;
    copied = token.end;
  }
  const isDocument = isJsonText(
    (outline + text.slice(copied)).replace(/\\(.)/gs, (pair, char) => (char === '$' ? char : pair)),
  );
  return isDocument ? inside : new Set();
}

/** Escapes a value that would end or break the JSON string around it. One that was escaped beforehand is left alone. */
export function keepInJsonString(value: string): string {
  return isJsonText(`"${value}"`) ? value : escapeJson(value);
}
