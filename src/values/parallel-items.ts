import { parseJson } from './exact-json.ts';
import { Failure } from './failure.ts';
import { isObject, type Json, textOf } from './json.ts';
import type { Variables } from './scope.ts';
import { maskedForms } from './secret-forms.ts';
import { sealForms } from './secrets.ts';

/** If two separators give equally many items, the earlier one wins. */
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

/** Splits at quoted groups and white space. A separator next to a group, as in `"a b","c"`, is dropped. */
function quotedWords(text: string): string[] {
  const words = text.matchAll(/"([^"]*)"[|;,]?|[^\s"]+/g);
  return [...words].map(({ 0: word, 1: group, index }) => {
    const precedesGroup = text[index + word.length] === '"';
    return group ?? (precedesGroup ? word.replace(/[|;,]$/, '') : word);
  });
}

/** Throws if splitting `text` into `items` cuts a secret in parts, which could not be masked in stored items. */
export function refuseSplitSecrets(text: string, items: readonly Json[], secrets: Variables): void {
  const wholes = maskedForms(secrets).filter(({ isLine }) => !isLine);
  const namesIn = (each: string): string[] => sealForms(each, wholes).spans.map(({ secret }) => secret);
  const written = namesIn(text);
  if (written.length === 0) return;
  const whole = namesIn(items.flatMap(textsOf).join('\0'));
  const count = (names: string[], name: string): number => names.filter((each) => each === name).length;
  const split = [...new Set(written)].find((name) => count(whole, name) < count(written, name));
  if (split === undefined) return;
  throw new Failure(
    `the list of items would split the secret ${split} into parts that cannot be masked; make it one item, as in ["\${${split.split(' ')[0]}}"]`,
  );
}

function textsOf(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(textsOf);
  return isObject(value) ? Object.entries(value).flatMap(textsOf) : [textOf(value)];
}
