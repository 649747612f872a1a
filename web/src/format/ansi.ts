import Anser from 'anser';
import type { CSSProperties } from 'react';
import { colouredText } from '../../../src/values/terminal-text.ts';

export interface Span {
  /** Where it starts in the text as shown. */
  readonly start: number;
  readonly text: string;
  readonly style?: CSSProperties;
  readonly marked: boolean;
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

/** The indexes at which each occurrence of a text, in either case, starts and then ends. */
function edgesOf(highlight: string, text: string): number[] {
  if (!highlight) return [];
  const pattern = new RegExp(highlight.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  return [...text.matchAll(pattern)].flatMap(({ 0: found, index }) => [index, index + found.length]);
}

/** Splits terminal output into runs of one look, marking what matches `highlight`, across colours too. */
export function toSpans(output: string, highlight = ''): Span[] {
  const entries = Anser.ansiToJson(colouredText(output), { use_classes: true, remove_empty: true });
  const shown = entries.map(({ content }) => content).join('');
  const edges = edgesOf(highlight, shown);
  const spans: Span[] = [];
  let start = 0;
  let passedEdges = 0;
  for (const entry of entries) {
    const style = styleOf(entry);
    const entryEnd = start + entry.content.length;
    while (start < entryEnd) {
      while (edges[passedEdges] === start) passedEdges += 1;
      const end = Math.min(entryEnd, edges[passedEdges] ?? entryEnd);
      spans.push({ start, text: shown.slice(start, end), style, marked: passedEdges % 2 === 1 });
      start = end;
    }
  }
  return spans;
}
