import type { RootContent } from 'hast';
import { changedRanges } from './changed-ranges.ts';
import type { Highlighter } from './grammars.ts';
import type { Line, Range } from './rows.ts';

/** A piece of a line that has one look. */
export interface Piece {
  readonly start: number;
  readonly text: string;
  readonly token?: string;
  /** It is what differs from the line's pair. */
  readonly isChanged?: boolean;
}

/** Grammars are regular expressions, some of them slow on long lines. */
const LONGEST_COLOURED = 500;
const WINDOW = { least: 60, most: 240 };

/** Colours consecutive lines a window at a time, when a line of that window is first drawn. */
export class Painter {
  private readonly windows = new Map<Line, Line[]>();
  private readonly tokens = new Map<Line, Piece[]>();

  constructor(
    lines: readonly Line[],
    private readonly highlight?: Highlighter,
  ) {
    let window: Line[] = [];
    for (const line of highlight ? lines : []) {
      // A declaration at the margin after a blank line is unlikely to be inside a string or a comment.
      const isFreshStart = window.at(-1)?.text.trim() === '' && /^\S/.test(line.text);
      if (window.length >= (isFreshStart ? WINDOW.least : WINDOW.most)) window = [];
      window.push(line);
      this.windows.set(line, window);
    }
  }

  pieces(line: Line): Piece[] {
    if (!this.tokens.has(line)) this.colour(this.windows.get(line) ?? []);
    const plain = [{ start: 0, text: line.text }];
    // A grammar would split a spelled byte into tokens.
    const isPlain = line.text.length > LONGEST_COLOURED || line.text.includes('\ufffd');
    const pieces = isPlain ? plain : (this.tokens.get(line) ?? plain);
    return marked(pieces, changedRanges(line));
  }

  private colour(window: readonly Line[]): void {
    const sides = window.some(({ kind }) => kind === 'removed') ? ['added', 'removed'] : ['removed'];
    for (const leftOut of sides) {
      const side = window.filter(({ kind }) => kind !== leftOut);
      const text = side.map((line) => (line.text.length > LONGEST_COLOURED ? '' : line.text)).join('\n');
      // A hunk often begins in the middle of a block comment.
      const opening = /^\s*\*[ /\n]/.test(text) && text.includes('*/') ? '/*' : '';
      const lines = byLine(this.highlight?.(`${opening}\n${text}`).children ?? []);
      for (const [index, line] of side.entries()) this.tokens.set(line, lines[index + 1] ?? []);
    }
  }
}

function byLine(nodes: readonly RootContent[]): Piece[][] {
  const lines: Piece[][] = [[]];
  let start = 0;
  const visit = (node: RootContent, token?: string): void => {
    if (node.type === 'element') {
      const names = (node.properties.className as string[]).slice(1).join(' ');
      // These have no colour, and are half of all tokens.
      const isPlain = names === 'punctuation' || names === 'operator';
      for (const child of node.children) visit(child, isPlain ? undefined : names);
    }
    if (node.type !== 'text') return;
    for (const [index, text] of node.value.split('\n').entries()) {
      if (index > 0) {
        lines.push([]);
        start = 0;
      }
      const pieces = lines.at(-1) ?? [];
      const last = pieces.at(-1);
      if (last && last.token === token) pieces[pieces.length - 1] = { ...last, text: last.text + text };
      else if (text) pieces.push({ start, text, token });
      start += text.length;
    }
  };
  for (const node of nodes) visit(node);
  return lines;
}

function marked(pieces: Piece[], ranges: readonly Range[]): Piece[] {
  if (ranges.length === 0) return pieces;
  return pieces.flatMap(({ start, text, token }) => {
    const inside = ranges.flat().filter((cut) => cut > start && cut < start + text.length);
    const cuts = [...new Set([start, ...inside])].sort((a, b) => a - b);
    return cuts.map((cut, index) => ({
      start: cut,
      text: text.slice(cut - start, (cuts[index + 1] ?? Number.POSITIVE_INFINITY) - start),
      token,
      isChanged: ranges.some(([from, to]) => cut >= from && cut < to),
    }));
  });
}
