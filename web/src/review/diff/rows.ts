import type { Hunk } from '../../../../src/workspace/diff/hunks.ts';

export interface Line {
  readonly kind: 'context' | 'added' | 'removed';
  readonly text: string;
  /** Its number before the change and after it. */
  readonly before?: number;
  readonly after?: number;
  lacksNewline?: boolean;
  /** It ends in a CR that is worth pointing out. */
  showsCr?: boolean;
  /** The line on the other side that it replaced, or that replaced it. */
  pair?: Line;
}

/** Unchanged lines that are not shown, by their numbers after the change. The file's end may not be known yet. */
export interface Gap {
  readonly first: number;
  readonly last: number;
  readonly heading?: string;
}

export type Range = readonly [first: number, last: number];

/** A stretch of consecutive lines, or the gap between two. */
export type Section = { readonly lines: Line[] } | { readonly gap: Gap };

export interface Surroundings {
  /** The whole file after the change, once it has been read. */
  readonly source?: readonly string[];
  readonly revealed: readonly Range[];
  /** Whether the file may go on after the last hunk. */
  readonly goesOn: boolean;
}

const CONTEXT = 3;
/** A gap this short would take as much room as its lines. */
const SHORTEST_GAP = 3;

export function sectionsOf(hunks: readonly Hunk[], { source, revealed, goesOn }: Surroundings): Section[] {
  const sections: Section[] = [];
  let [before, after] = [1, 1];

  const push = (line: Line): void => {
    const last = sections.at(-1);
    if (last && 'lines' in last) last.lines.push(line);
    else sections.push({ lines: [line] });
  };
  const skipTo = (end: number, heading?: string): void => {
    while (after < end) {
      const starts = source ? revealed.filter(([, last]) => last >= after).map(([first]) => first) : [];
      const shownFrom = Math.min(end, ...starts);
      const isHidden = shownFrom - after >= (source ? SHORTEST_GAP : 1);
      const count = Math.max(shownFrom - after, 1);
      if (isHidden)
        sections.push({ gap: { first: after, last: shownFrom - 1, ...(shownFrom === end && { heading }) } });
      for (let at = 0; !isHidden && at < count; at += 1) {
        push({ kind: 'context', text: source?.[after + at - 1] ?? '', before: before + at, after: after + at });
      }
      [before, after] = [before + count, after + count];
    }
  };

  const keepsCrlf = isCrlfThroughout(hunks);
  for (const hunk of hunks) {
    skipTo(hunk.newStart, hunk.heading);
    [before, after] = [hunk.oldStart, hunk.newStart];
    let previous: Line | undefined;
    for (const signed of hunk.lines) {
      const [sign, text] = [signed[0], signed.slice(1)];
      if (sign === '\\') {
        if (previous) previous.lacksNewline = true;
        continue;
      }
      if (sign === '+') previous = { kind: 'added', text, after: after++ };
      else if (sign === '-') previous = { kind: 'removed', text, before: before++ };
      else previous = { kind: 'context', text, before: before++, after: after++ };
      if (!keepsCrlf && text.endsWith('\r')) previous.showsCr = true;
      push(previous);
    }
  }
  const endsInContext =
    hunks
      .at(-1)
      ?.lines.slice(-CONTEXT)
      .every((line) => line[0] === ' ') ?? true;
  if (goesOn && endsInContext) skipTo(source ? source.length + 1 : Number.POSITIVE_INFINITY);
  return sections;
}

/** Whether the file had CRLF line ends before the change, and the change keeps to them. */
function isCrlfThroughout(hunks: readonly Hunk[]): boolean {
  const signed = hunks.flatMap(({ lines }) => lines);
  const ended = signed.filter((line, at) => line[0] !== '\\' && signed[at + 1]?.[0] !== '\\');
  return ended.some((line) => line[0] !== '+') && ended.every((line) => line.endsWith('\r'));
}

/** How far ahead among the added lines a removed line's replacement is looked for. */
const LOOKAHEAD = 12;
const LIKENESS = { least: 0.5, certain: 0.85 };
/** How much of a line its likeness is judged by. */
const SAMPLED = 400;

/** Pairs each removed line with the added line that is most like it, keeping their order. */
export function pairLines(lines: readonly Line[]): void {
  for (const { removed, added } of blocksOf(lines)) {
    const candidates = removed.length > 0 ? added.map(wordsOf) : [];
    // Nobody can compare two long lines by eye, however unlike their first words are.
    const isOnlyLongLine = removed.length === 1 && added.length === 1 && (added[0]?.text.length ?? 0) > SAMPLED;
    let next = 0;
    for (const line of candidates.length > 0 ? removed : []) {
      const words = wordsOf(line);
      const scores: number[] = [];
      for (const candidate of candidates.slice(next, next + LOOKAHEAD)) {
        if ((scores.at(-1) ?? 0) < LIKENESS.certain) scores.push(likeness(words, candidate));
      }
      const best = Math.max(...scores);
      const pair = best >= LIKENESS.least || isOnlyLongLine ? added[next + scores.indexOf(best)] : undefined;
      if (!pair) continue;
      next += scores.indexOf(best) + 1;
      [line.pair, pair.pair] = [pair, line];
    }
  }
}

/** A line with no words, such as a closing brace, counts as one. */
function wordsOf({ text }: Line): Set<string> {
  return new Set(text.slice(0, SAMPLED).match(/(?:(?!\s)[\w\u0080-\uffff])+/g) ?? [text.trim()]);
}

function likeness(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of one) if (other.has(word)) shared += 1;
  return (2 * shared) / (one.size + other.size);
}

/** Each run of changed lines, with the unchanged line that ends it. */
function* blocksOf(lines: readonly Line[]): Generator<{ removed: Line[]; added: Line[]; context?: Line }> {
  let block = { removed: [] as Line[], added: [] as Line[] };
  for (const line of lines) {
    if (line.kind === 'context') {
      yield { ...block, context: line };
      block = { removed: [], added: [] };
    } else block[line.kind].push(line);
  }
  yield block;
}

/** One line in the unified layout; the left and the right in the split one. */
export type Row = readonly (Line | undefined)[];

export function splitRows(lines: readonly Line[]): Row[] {
  const rows: Row[] = [];
  for (const { removed, added, context } of blocksOf(lines)) {
    for (let [left, right] = [0, 0]; left < removed.length || right < added.length; ) {
      const [old, fresh] = [removed[left], added[right]];
      // A paired line waits for its pair, so that the two are side by side.
      const takesLeft = old !== undefined && (!old.pair || old.pair === fresh);
      const takesRight = fresh !== undefined && (!fresh.pair || fresh.pair === old);
      rows.push([takesLeft ? old : undefined, takesRight ? fresh : undefined]);
      [left, right] = [left + Number(takesLeft), right + Number(takesRight)];
    }
    if (context) rows.push([context, context]);
  }
  return rows;
}

/** What a comment hangs on: a line of the file as it is, or one that was removed. */
export function anchorOf(line: number, removed = false): string {
  return `${removed ? '-' : ''}${line}`;
}

export function lineAnchor({ before = 0, after }: Line): string {
  return anchorOf(after ?? before, after === undefined);
}
