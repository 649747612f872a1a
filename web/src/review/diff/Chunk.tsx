import { Fragment, memo, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { Thread } from '../commenting.ts';
import { Threads } from '../Threads.tsx';
import { useNear } from '../use-near.ts';
import { Code } from './Code.tsx';
import type { Painter } from './paint.ts';
import { type Line, lineAnchor, type Row } from './rows.ts';

const ROW_HEIGHT = 20;

interface ChunkProps {
  readonly rows: readonly Row[];
  readonly painter: Painter;
  readonly threads: ReadonlyMap<string, readonly Thread[]>;
  /** The anchors of the lines that unsent comments quote. */
  readonly quoted: ReadonlySet<string>;
  readonly canComment: boolean;
  /** The one line of the file that Tab stops at. */
  readonly tabStop?: Line;
  readonly isAlwaysDrawn: boolean;
}

/** A few dozen rows, which are in the page only while they are near the screen, or hold a comment or the focus. */
export const Chunk = memo(function Chunk(props: ChunkProps): ReactNode {
  const { rows, threads, isAlwaysDrawn } = props;
  const ref = useRef<HTMLDivElement>(null);
  const height = useRef(rows.length * ROW_HEIGHT);
  const [hasFocus, setFocus] = useState(false);
  const threadsOn = (row: Row): Thread[] =>
    [...new Set(row)].flatMap((line) => (line && threads.get(lineAnchor(line))) ?? []);
  const isNear = useNear(ref, !isAlwaysDrawn);
  const isDrawn =
    isAlwaysDrawn || isNear || hasFocus || (threads.size > 0 && rows.some((row) => threadsOn(row).length > 0));

  useLayoutEffect(() => {
    if (!isDrawn || !ref.current) return;
    // Lines wrap, so the room that they leave behind is what they were last seen to take.
    const observer = new ResizeObserver(([entry]) => {
      height.current = entry?.contentRect.height || height.current;
    });
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [isDrawn]);

  if (!isDrawn) return <div ref={ref} style={{ height: height.current }} />;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only notices the focus of the buttons inside.
    <div ref={ref} className="diff-chunk" onFocus={() => setFocus(true)} onBlur={() => setFocus(false)}>
      {rows.map((row) => (
        <Fragment key={row.map((line) => line && lineAnchor(line)).join()}>
          <div className="diff-row">
            <Side {...props} line={row[0]} side={row.length === 1 ? 'both' : 'before'} />
            {row.length > 1 && <Side {...props} line={row[1]} side="after" />}
          </div>
          {threads.size > 0 && <Threads threads={threadsOn(row)} />}
        </Fragment>
      ))}
    </div>
  );
});

function Side(props: ChunkProps & { line?: Line; side: 'before' | 'after' | 'both' }): ReactNode {
  const { line, side, painter, quoted, canComment, tabStop } = props;
  if (!line) return <div className="diff-line blank" />;
  const anchor = lineAnchor(line);
  const numbers = (
    <>
      {side !== 'after' && <span data-number={line.before} />}
      {side !== 'before' && <span data-number={line.after} />}
    </>
  );
  const isTwin = side === 'before' && line.kind === 'context';
  const name = `${line.kind === 'context' ? '' : `${line.kind} `}line ${line.after ?? line.before}`;
  return (
    <div className={`diff-line ${line.kind}${quoted.has(anchor) ? ' quoted' : ''}`}>
      {canComment && !isTwin ? (
        <button
          type="button"
          className="gutter"
          data-anchor={anchor}
          tabIndex={line === tabStop ? 0 : -1}
          aria-label={`Comment on ${name}`}
        >
          {numbers}
        </button>
      ) : (
        <span className="gutter" role="img" aria-label={name}>
          {numbers}
        </span>
      )}
      <Code line={line} painter={painter} />
    </div>
  );
}
