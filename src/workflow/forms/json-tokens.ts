/** The tokens of text that `JSON.parse` accepts, as written. Parsing alone loses repeated names and numbers' digits. */
export function* jsonTokens(text: string): Generator<string> {
  const tokenStart = /["{}[\],:]|[^\s"{}[\],:]+/g;
  for (let match = tokenStart.exec(text); match; match = tokenStart.exec(text)) {
    if (match[0] === '"') tokenStart.lastIndex = closingQuote(text, match.index) + 1;
    yield text.slice(match.index, tokenStart.lastIndex);
  }
}

/**
 * The index of the unescaped quote that closes the one at `open`, or the text's length if there is none.
 * A regular expression would run out of stack on a string of millions of escapes.
 */
export function closingQuote(text: string, open: number): number {
  let index = open + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
  return Math.min(index, text.length);
}

export function depthChange(token: string): number {
  if (token === '{' || token === '[') return 1;
  return token === '}' || token === ']' ? -1 : 0;
}
