import { Failure } from '../../values/failure.ts';
import type { SuppliedValue } from '../../workflow/params/param-set.ts';
import { splitParamText } from '../../workflow/params/param-text.ts';

/** What a run can be found by. */
interface Searchable {
  readonly name: string;
  readonly id: string;
  readonly labels: readonly string[];
  /** As lists show them, with secrets masked. */
  readonly params: string;
  readonly title?: string;
}

/** Keeps an index entry small. Terms are cut in the same place, so a longer word is still found. */
const LONGEST_WORD = 100;
/** A param can be a whole document. */
const MOST_WORDS_OF_VALUE = 200;

/** Chinese has no spaces, so each of its characters is a word. */
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu;

/**
 * The words under which a run is indexed. A search term matches a word that begins with it. These are stored, so a
 * change to how text is split needs a migration that clears every run's `is_indexed`.
 */
export function wordsOfRun({ name, id, labels, params, title = '' }: Searchable): string[] {
  const words = [
    ...wordsOf(name),
    ...wordsOf(name.replace(/([a-z])([A-Z])/g, '$1 $2')),
    ...wordsOf(id),
    ...wordsOf(title),
    ...labels.map(pairOf).flatMap(wordsOfPair),
    // Forwarded headers can carry credentials that no workflow declares as secrets.
    ...paramsOf(params).flatMap((param) => (param.name === 'WEBHOOK_HEADERS' ? [] : wordsOfPair(param))),
  ];
  return [...new Set(words.map(shortened))];
}

/** The terms of a search text, all of which a run must match. `name=value` matches only that param or label. */
export function termsOf(text: string): string[] {
  const terms = text.split(/\s+/).flatMap((token) => {
    const { name, value } = pairOf(token);
    return name === undefined ? wordsOf(value) : pairWord(name, wordsOf(value));
  });
  return [...new Set(terms.map(shortened))];
}

/** In lower case and without accents. */
function wordsOf(text: string): string[] {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().match(WORD) ?? [];
}

function wordsOfPair({ name, value }: SuppliedValue): string[] {
  const words = wordsOf(value);
  const first = [...new Set(words)].slice(0, MOST_WORDS_OF_VALUE);
  return name === undefined ? first : [...wordsOf(name), pairWord(name, words), ...first];
}

/** The index word for `name=value`. It begins with `=`, so that no plain term matches it. */
function pairWord(name: string, words: readonly string[]): string {
  return `=${wordsOf(name).join(' ')}=${words.slice(0, LONGEST_WORD).join(' ')}`;
}

function pairOf(text: string): SuppliedValue {
  const [, name, value = text] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  return { name, value };
}

function paramsOf(text: string): SuppliedValue[] {
  try {
    return splitParamText(text);
  } catch (error) {
    // Masking a secret can take one of a value's quotes with it.
    if (error instanceof Failure) return [{ value: text }];
    throw error;
  }
}

function shortened(word: string): string {
  return [...word.slice(0, 2 * LONGEST_WORD)].slice(0, LONGEST_WORD).join('');
}
