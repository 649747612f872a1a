import './diff.css';
import { type MouseEvent, type ReactNode, useMemo } from 'react';
import type { ReviewFile } from '../../../../src/services/review/change.ts';
import { quoteOf } from '../../../../src/services/review/comments/line-comments.ts';
import type { Hunk } from '../../../../src/workspace/diff/hunks.ts';
import { Notice } from '../../components/States.tsx';
import { commentOn, moveFocus, type Thread, useThreads } from '../commenting.ts';
import { type Layout, useReviewing } from '../context.ts';
import { Threads } from '../Threads.tsx';
import { Chunk } from './Chunk.tsx';
import { GapRow } from './GapRow.tsx';
import { anchorOf } from './rows.ts';
import { useParts } from './use-parts.ts';

interface DiffViewProps {
  readonly file: ReviewFile;
  readonly hunks: readonly Hunk[];
  readonly layout: Layout;
  /** Keeps every line in the page, where the browser's own search finds it. */
  readonly drawsAll: boolean;
}

export function DiffView({ file, hunks, layout, drawsAll }: DiffViewProps): ReactNode {
  const reviewing = useReviewing();
  const threads = useThreads(file);
  const { lines, parts, reveal, error } = useParts(file, hunks, layout, threads);

  const placed = useMemo(() => {
    const byAnchor = new Map<string, Thread[]>();
    const quoted = new Set<string>();
    const loose: Thread[] = [];
    for (const thread of threads) {
      const { first = 0, count, removed } = thread;
      const anchors = Array.from({ length: count }, (_, offset) => anchorOf(first + offset, removed));
      const last = anchors.at(-1) ?? '';
      const isHere =
        lines.has(last) && (!removed || quoteOf(lines.get(anchors[0] ?? '')?.text ?? '') === thread.quoted);
      if (!isHere) loose.push(thread);
      else byAnchor.set(last, [...(byAnchor.get(last) ?? []), thread]);
      if (isHere && !thread.earlier && !thread.findings) for (const anchor of anchors) quoted.add(anchor);
    }
    return { byAnchor, quoted, loose };
  }, [threads, lines]);

  const onClick = (event: MouseEvent): void => {
    const line = lines.get((event.target as Element).closest('[data-anchor]')?.getAttribute('data-anchor') ?? '');
    if (!line) return;
    const removed = line.after === undefined;
    const textAt = (number: number): string | undefined => lines.get(anchorOf(number, removed))?.text;
    commentOn(reviewing, file, { line: line.after ?? line.before ?? 0, removed, extends: event.shiftKey, textAt });
  };
  const [firstLine] = lines.values();
  const tabStop = [...lines.values()].find(({ kind }) => kind !== 'context') ?? firstLine;
  const digits = String(hunks.reduce((most, hunk) => Math.max(most, hunk.newStart + hunk.lines.length), 100)).length;

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: these handle the events of the line buttons inside.
    <div className="diff" style={{ ['--digits' as string]: digits }} onClick={onClick} onKeyDown={moveFocus}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Threads threads={placed.loose} isLoose />
      {parts.map((part) =>
        'gap' in part ? (
          <GapRow key={part.key} gap={part.gap} reveal={reveal} />
        ) : (
          <Chunk
            key={part.key}
            rows={part.rows}
            painter={part.painter}
            threads={placed.byAnchor}
            quoted={placed.quoted}
            canComment={reviewing.canComment}
            tabStop={tabStop}
            isAlwaysDrawn={drawsAll && lines.size < 3000}
          />
        ),
      )}
    </div>
  );
}
