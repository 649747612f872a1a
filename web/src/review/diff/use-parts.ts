import { useMemo, useState } from 'react';
import type { ReviewFile } from '../../../../src/services/review/change.ts';
import { type Hunk, splitLines } from '../../../../src/workspace/diff/hunks.ts';
import type { Thread } from '../commenting.ts';
import { contentRoute, type Layout, useReviewing } from '../context.ts';
import { useRecordedText } from '../queries.ts';
import { useHighlighter } from './grammars.ts';
import { Painter } from './paint.ts';
import {
  anchorOf,
  type Gap,
  type Line,
  lineAnchor,
  pairLines,
  type Range,
  type Row,
  sectionsOf,
  splitRows,
} from './rows.ts';

const CHUNK_ROWS = 40;
const AROUND_COMMENT = 3;

type Part = { key: string } & ({ gap: Gap } | { rows: Row[]; painter: Painter });

interface Parts {
  /** The lines that are shown, by anchor. */
  readonly lines: ReadonlyMap<string, Line>;
  readonly parts: readonly Part[];
  readonly reveal?: (range: Range) => void;
  readonly error: Error | null;
}

/** The hunks, with whatever else the reader has asked for or a comment needs around it. */
export function useParts(file: ReviewFile, hunks: readonly Hunk[], layout: Layout, threads: readonly Thread[]): Parts {
  const reviewing = useReviewing();
  const highlighter = useHighlighter(file.path);
  const hasSource = file.origin !== 'patch' && file.change !== 'deleted';
  const showsAll = hunks.length === 0 && file.origin === 'artifact';
  const [asked, setAsked] = useState<readonly Range[]>(showsAll ? [[1, Number.POSITIVE_INFINITY]] : []);

  const bare = useMemo(() => linesByAnchor(sectionsOf(hunks, { revealed: [], goesOn: false })), [hunks]);
  const outside = threads.flatMap(({ first, count, removed }) =>
    first === undefined || removed || bare.has(anchorOf(first + count - 1)) ? [] : `${first}:${first + count - 1}`,
  );
  const wanted = outside.join();
  const needsSource = hasSource && asked.length + outside.length > 0;
  const { data, error } = useRecordedText(needsSource ? contentRoute(reviewing, file, reviewing.span.to) : undefined);

  const sections = useMemo(() => {
    const around = wanted
      .split(',')
      .filter(Boolean)
      .map((range): Range => {
        const [first = 0, last = 0] = range.split(':').map(Number);
        return [first - AROUND_COMMENT, last + AROUND_COMMENT];
      });
    const source = data === undefined ? undefined : splitLines(data);
    const goesOn = hasSource && file.change !== 'added';
    const shown = sectionsOf(hunks, { source, revealed: [...asked, ...around], goesOn });
    for (const section of shown) if ('lines' in section) pairLines(section.lines);
    return shown;
  }, [hunks, data, asked, wanted, hasSource, file.change]);

  const isSplit = layout === 'split' && file.added > 0 && file.removed > 0;
  const parts = useMemo(
    () =>
      sections.flatMap((section, index): Part | Part[] => {
        if ('gap' in section) return { key: `gap ${section.gap.first} ${index}`, gap: section.gap };
        const rows = isSplit ? splitRows(section.lines) : section.lines.map((line) => [line]);
        const painter = new Painter(section.lines, highlighter);
        return Array.from({ length: Math.ceil(rows.length / CHUNK_ROWS) }, (_, chunk) => {
          const slice = rows.slice(chunk * CHUNK_ROWS, (chunk + 1) * CHUNK_ROWS);
          return { key: slice[0]?.map((line) => line && lineAnchor(line)).join() ?? '', rows: slice, painter };
        });
      }),
    [sections, isSplit, highlighter],
  );
  const lines = useMemo(() => linesByAnchor(sections), [sections]);
  return { lines, parts, error, reveal: hasSource ? (range) => setAsked([...asked, range]) : undefined };
}

function linesByAnchor(sections: ReturnType<typeof sectionsOf>): Map<string, Line> {
  return new Map(
    sections.flatMap((each) => ('lines' in each ? each.lines.map((line) => [lineAnchor(line), line]) : [])),
  );
}
