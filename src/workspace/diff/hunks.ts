export interface Hunk {
  /** The number of the first line on each side; for a side with no lines, that of the line after. */
  readonly oldStart: number;
  readonly newStart: number;
  /** The declaration that the hunk lies in. */
  readonly heading?: string;
  /** Each begins with ` `, `+` or `-`, or with `\` for a remark on the line before. */
  readonly lines: readonly string[];
}

/** Above this size a file is not read as lines. */
export const MAX_TEXT_BYTES = 8 * 1024 * 1024;

export function countLines(hunks: readonly Hunk[]): { added: number; removed: number } {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line[0] === sign).length;
  return { added: count('+'), removed: count('-') };
}

export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** Keyed by the `index` line, which names a section of the patch without any of git's quoting of paths. */
export function hunksByBlobs(patch: string): Map<string, Hunk[]> {
  const sections = new Map<string, Hunk[]>();
  let hunks: Hunk[] = [];
  let lines: string[] | undefined;
  for (const line of splitLines(patch)) {
    if (line.startsWith('diff --git ')) {
      [hunks, lines] = [[], undefined];
    } else if (line.startsWith('@@ ')) {
      const [, old, oldCount, fresh, newCount, heading] = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@ ?(.*)/.exec(line) ?? [];
      const first = (start?: string, count?: string): number => Number(start) + (count === ',0' ? 1 : 0);
      lines = [];
      hunks.push({ oldStart: first(old, oldCount), newStart: first(fresh, newCount), heading, lines });
    } else if (lines) {
      lines.push(line || ' ');
    } else if (line.startsWith('index ')) {
      sections.set(line.split(' ')[1] ?? '', hunks);
    }
  }
  return sections;
}
