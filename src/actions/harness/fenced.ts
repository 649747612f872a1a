/** The fence is longer than any in the text, which therefore cannot close it. No command line can hold a NUL. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.replaceAll('\0', '').trimEnd()}\n${fence}`;
}
