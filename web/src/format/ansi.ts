import Anser from 'anser';
import type { CSSProperties } from 'react';

export interface Span {
  /** Where it starts in the text as shown. */
  readonly start: number;
  readonly text: string;
  readonly style?: CSSProperties;
  readonly marked: boolean;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences that set titles, links and charsets.
const OTHER_ESCAPES = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\([A-Z0-9]/g;

/** A progress bar redraws its line after a carriage return. Only the last drawing is shown. */
function lastDrawing(line: string): string {
  return line.split('\r').findLast(Boolean) ?? '';
}

/** Named colours follow the theme. Others keep their hue, but are drawn towards the text's colour to stay legible. */
function colourOf(name: string, truecolor: string): string {
  const named = /^ansi-(?:bright-)?(black|red|green|yellow|blue|magenta|cyan|white)$/.exec(name);
  if (named) return `var(--ansi-${named[1]})`;
  const index = Number(name.replace('ansi-palette-', ''));
  const rgb = Number.isNaN(index) ? truecolor : Anser.ansiToJson(`\x1b[38;5;${index}mx`).at(-1)?.fg;
  return `color-mix(in oklab, rgb(${rgb}) 50%, var(--text))`;
}

function styleOf({ fg, bg, fg_truecolor, bg_truecolor, decorations }: Anser.AnserJsonEntry): CSSProperties | undefined {
  const style: CSSProperties = {};
  if (decorations.includes('dim')) style.color = 'var(--text-muted)';
  if (fg) style.color = colourOf(fg, fg_truecolor);
  if (bg) {
    style.color = 'var(--text)';
    style.background = `color-mix(in srgb, ${colourOf(bg, bg_truecolor)} 25%, transparent)`;
  }
  if (decorations.includes('bold')) style.fontWeight = 600;
  if (decorations.includes('italic')) style.fontStyle = 'italic';
  if (decorations.includes('underline')) style.textDecoration = 'underline';
  return Object.keys(style).length > 0 ? style : undefined;
}

/** Splits terminal output into runs of one look, marking what matches `highlight` in either case. */
export function toSpans(output: string, highlight = ''): Span[] {
  const drawn = output.replace(OTHER_ESCAPES, '').split('\n').map(lastDrawing).join('\n');
  const pattern = highlight && new RegExp(`(${highlight.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  const spans: Span[] = [];
  let start = 0;
  for (const entry of Anser.ansiToJson(drawn, { use_classes: true, remove_empty: true })) {
    const style = styleOf(entry);
    for (const [index, text] of (pattern ? entry.content.split(pattern) : [entry.content]).entries()) {
      if (text) spans.push({ start, text, style, marked: index % 2 === 1 });
      start += text.length;
    }
  }
  return spans;
}
