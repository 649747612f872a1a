import { Failure } from './failure.ts';

/** Splits at white space. Quotes group, a backslash escapes outside single quotes, and nothing is expanded. */
export function splitWords(text: string, spaces = ' \t\r\n'): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === quote) {
      quote = undefined;
    } else if (char === '\\' && quote !== "'") {
      if (++at === text.length) throw new Failure('trailing unpaired backslash');
      word = (word ?? '') + text.charAt(at);
    } else if (!quote && (char === '"' || char === "'")) {
      quote = char;
      word ??= '';
    } else if (!quote && spaces.includes(char)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? '') + char;
    }
  }
  if (quote) throw new Failure(`unterminated ${quote === '"' ? 'double' : 'single'} quote`);
  return word === undefined ? words : [...words, word];
}
