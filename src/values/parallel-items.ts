import { parseJson } from './exact-json.ts';
import { isObject, type Json } from './json.ts';

/** In the order that settles a tie. */
const SEPARATORS = ['\t', '|', ';', ','];

/** Splits the resolved text of `parallel` into items, by the first rule that fits it. */
export function splitParallelItems(text: string): Json[] {
  const trimmed = text.trim();
  const data = /^[[{]/.test(trimmed) ? parseJson(trimmed) : undefined;
  if (Array.isArray(data)) return data;
  if (isObject(data)) return [data];
  return piecesOf(trimmed)
    .map((piece) => piece.trim())
    .filter((piece) => piece !== '');
}

function piecesOf(text: string): string[] {
  if (/[\r\n]/.test(text)) return text.split(/[\r\n]/);
  if (/"[^"]*"/.test(text)) return quotedWords(text);
  const most = SEPARATORS.map((separator) => text.split(separator)).reduce((best, pieces) =>
    pieces.length > best.length ? pieces : best,
  );
  return most.length > 1 ? most : text.split(/\s/);
}

/** A separator beside a quoted group, as in `"a b","c"`, parts it from its neighbour and is no item. */
function quotedWords(text: string): string[] {
  const words = text.matchAll(/"([^"]*)"[|;,]?|[^\s"]+/g);
  return [...words].map(({ 0: word, 1: group, index }) => {
    const precedesGroup = text[index + word.length] === '"';
    return group ?? (precedesGroup ? word.replace(/[|;,]$/, '') : word);
  });
}
