export const MAX_MARKDOWN_LENGTH = 100_000;
const MAX_WORK = 30_000_000;
/** Each of these opens a quote or a list item inside the one before. */
const TOO_DEEP = /^[ \t]*(?:(?:>|[-+*] |\d{1,9}[.)] )[ \t]*){40}/m;

/** The parser may search a paragraph again for each mark in it, which on some text would hang the page for minutes. */
export function isRenderable(text: string): boolean {
  if (text.length > MAX_MARKDOWN_LENGTH || TOO_DEEP.test(text)) return false;
  const work = text.split(/\n\r?\n/).map((block) => block.length * (block.match(/[[\]*_~`<>\n]/g)?.length ?? 0));
  return work.reduce((sum, each) => sum + each, 0) <= MAX_WORK;
}
