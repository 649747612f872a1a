import { EVENT_ID, type Event, SCALAR_STYLE } from 'js-yaml';

export const NO_BREAK_SPACES = 'the file has no-break spaces where YAML needs plain ones';

/** A hint for common YAML mistakes, where the parser's own message does not say what to change. */
export function likelyCause(text: string, offset: number): string {
  if (/:\u00a0|^[ -]*\u00a0/m.test(text)) return ` (${NO_BREAK_SPACES})`;
  if (text.startsWith('```')) return ' (remove the Markdown fence around the file)';
  if (text.startsWith('${', offset - 1)) return ' (inside [] or {}, a value that holds "${" needs quotes)';
  return text[offset] === ':' ? ' (check the indentation; a value that holds ": " needs quotes)' : '';
}

/**
 * The offset of a no-break space used as indentation or after `-` or a key, as in text copied from a web page. YAML
 * treats it as a letter, so such a file can parse and mean something else.
 */
export function misplacedNoBreakSpace(text: string, events: readonly Event[]): number | undefined {
  if (!text.includes('\u00a0')) return undefined;
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN) continue;
    const { valueStart, valueEnd } = event;
    // After a key, `Note:` and a no-break space are the beginning of a sentence.
    const followsKey = /: +$/.test(text.slice(Math.max(valueStart - 80, 0), valueStart));
    const mistake = followsKey ? /^\u00a0/ : /^(?:-?\u00a0|[\w.-]+(?::\u00a0|\u00a0+$))/;
    if (mistake.test(text.slice(valueStart, valueEnd))) return valueStart;
  }
  return undefined;
}
