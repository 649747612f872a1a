import { type ReactNode, useRef, useState } from 'react';
import type { ReviewFile } from '../../../../src/services/review/change.ts';
import type { Hunk } from '../../../../src/workspace/diff/hunks.ts';
import { apiUrl } from '../../api/client.ts';
import { AnsiText } from '../../components/AnsiText.tsx';
import { Loaded } from '../../components/States.tsx';
import { formatBytes } from '../../format/numbers.ts';
import { useThreads } from '../commenting.ts';
import { contentRoute, type Layout, reviewRoute, useReviewing } from '../context.ts';
import { DiffView } from '../diff/DiffView.tsx';
import { useRecorded, useRecordedText } from '../queries.ts';
import { Threads } from '../Threads.tsx';
import { useNear } from '../use-near.ts';
import { Plan } from './Plan.tsx';

const LOG_TAIL_BYTES = 128 * 1024;

export interface BodyProps {
  readonly file: ReviewFile;
  readonly layout: Layout;
  readonly drawsAll: boolean;
  readonly isRendered: boolean;
}

export function FileBody(props: BodyProps): ReactNode {
  const { file, isRendered } = props;
  const hasLines = file.format === 'text' || file.format === 'markdown';
  const hasHunks = file.hunks === undefined || file.hunks.length > 0;
  const showsLines = hasLines && (hasHunks || (file.change === 'unchanged' && Boolean(file.size)));
  return (
    <>
      {file.remark && <p className="file-remark">{file.remark}</p>}
      {isRendered ? <Rendered file={file} /> : showsLines ? <Lines {...props} /> : <Other file={file} />}
    </>
  );
}

function Rendered({ file }: { file: ReviewFile }): ReactNode {
  const reviewing = useReviewing();
  const query = useRecordedText(contentRoute(reviewing, file, reviewing.span.to));
  return <Loaded query={query}>{(text) => <Plan file={file} text={text} />}</Loaded>;
}

function Lines({ file, layout, drawsAll }: BodyProps): ReactNode {
  const reviewing = useReviewing();
  const ref = useRef<HTMLDivElement>(null);
  const [wasNear, setWasNear] = useState(false);
  if (useNear(ref, !file.hunks && !wasNear) && !wasNear) setWasNear(true);
  const { origin, source, path } = file;
  const route = reviewRoute(reviewing, 'hunks', { ...reviewing.span, origin, source, path });
  const query = useRecorded<{ hunks: Hunk[] }>(wasNear ? route : undefined);
  if (file.hunks) return <DiffView file={file} hunks={file.hunks} layout={layout} drawsAll={drawsAll} />;
  return (
    <div ref={ref}>
      <Loaded query={query}>
        {({ hunks }) => <DiffView file={file} hunks={hunks} layout={layout} drawsAll={false} />}
      </Loaded>
    </div>
  );
}

function Other({ file }: { file: ReviewFile }): ReactNode {
  const threads = useThreads(file);
  const said = whyNoLines(file);
  return (
    <>
      <Threads threads={threads} isLoose />
      {said ? <p className="file-remark">{said}</p> : file.format === 'log' ? <Log file={file} /> : null}
      {!said && file.format === 'image' && <Images file={file} />}
    </>
  );
}

function whyNoLines({ change, isEdited, format, size, remark }: ReviewFile): string | undefined {
  if (change === 'missing')
    return remark ? 'There is no copy.' : 'This file is listed, but it did not exist when the round opened.';
  if (size === 0) return 'This file is empty.';
  if (format === 'binary') {
    const fate = change === 'modified' || isEdited ? ', whose bytes have changed' : '';
    return `A binary file${size === undefined ? '' : ` of ${formatBytes(size)}`}${fate}.`;
  }
  if (format === 'log' || format === 'image' || remark) return undefined;
  return change === 'renamed' ? 'Renamed, with no change to its lines.' : 'No lines changed.';
}

/** The end of a log is what tells how things went, so that is what it opens at. */
function Log({ file }: { file: ReviewFile }): ReactNode {
  const reviewing = useReviewing();
  const query = useRecordedText(contentRoute(reviewing, file, reviewing.span.to, LOG_TAIL_BYTES));
  const isCut = (file.size ?? 0) > LOG_TAIL_BYTES;
  return (
    <Loaded query={query}>
      {(text) => (
        <>
          {isCut && (
            <p className="file-remark">
              The last {formatBytes(LOG_TAIL_BYTES)} of {formatBytes(file.size ?? 0)}. Download the file for the rest.
            </p>
          )}
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to. */}
          <div className="evidence-log" tabIndex={0} ref={scrollToEnd}>
            <pre className="verbatim">
              <AnsiText text={isCut ? text.slice(text.indexOf('\n') + 1) : text} />
            </pre>
          </div>
        </>
      )}
    </Loaded>
  );
}

function scrollToEnd(element: HTMLElement | null): void {
  element?.scrollTo(0, element.scrollHeight);
}

function Images({ file }: { file: ReviewFile }): ReactNode {
  const reviewing = useReviewing();
  const { from, to } = reviewing.span;
  const isChanged = file.change === 'modified' || file.isEdited;
  const before = { round: from, path: file.previousPath ?? file.path, caption: 'Before' };
  const after = { round: to, path: file.path, caption: isChanged ? 'After' : '' };
  const versions = file.change === 'deleted' ? [before] : isChanged ? [before, after] : [after];
  return (
    <div className="evidence-images">
      {versions.map(({ round, path, caption }) => (
        <figure key={round}>
          {caption && <figcaption className="muted small">{caption}</figcaption>}
          <img
            src={apiUrl(contentRoute(reviewing, { ...file, path }, round))}
            alt={`${file.path} ${caption}`.trim()}
            loading="lazy"
          />
        </figure>
      ))}
    </div>
  );
}
