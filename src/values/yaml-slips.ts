/** The parser says where it gave up, which for these slips does not tell the author what to change. */
export function likelyCause(text: string, offset: number): string {
  if (/:\u00a0|^[ -]*\u00a0/m.test(text)) return ' (the file has no-break spaces where YAML needs plain ones)';
  if (text.startsWith('```')) return ' (remove the Markdown fence around the file)';
  if (text.startsWith('${', offset - 1)) return ' (inside [] or {}, a value that holds "${" needs quotes)';
  return text[offset] === ':' ? ' (check the indentation; a value that holds ": " needs quotes)' : '';
}
