import './log.css';
import { ChevronsDown, ChevronsUp, Download } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { apiUrl, get, withQuery } from '../api/client.ts';
import { AnsiText } from '../components/AnsiText.tsx';
import { Badge } from '../components/Badge.tsx';
import { IconButton } from '../components/Button.tsx';
import { Loading } from '../components/States.tsx';
import { formatBytes } from '../format/numbers.ts';
import { type Found, LogSearch } from './LogSearch.tsx';
import { LogScroller, type LogState } from './log-scroller.ts';
import { CHUNK_BYTES } from './log-window.ts';
import { type LogSource, type StreamSizes, streamPath } from './streams.ts';

interface LogViewProps {
  readonly source: LogSource;
  /** Every stream is searched. */
  readonly sizes: StreamSizes;
  /** The one to show. */
  readonly stream: string;
  /** Called when a search leads to a match in a stream. */
  readonly onStream?: (stream: string) => void;
  /** Controls for the start of the toolbar. */
  readonly children?: ReactNode;
}

const START: LogState = { following: true, position: 0 };

/** A log of any size: live, coloured and searchable. It opens at its end. */
export function LogView({ source, sizes, stream, onStream, children }: LogViewProps): ReactNode {
  const bytesPath = streamPath(source, 'bytes', stream);
  const element = useRef<HTMLDivElement>(null);
  const scroller = useRef<LogScroller>(undefined);
  const [{ window, error, following, position }, setState] = useState(START);
  const [found, setFound] = useState<Found>();
  const [dragged, setDragged] = useState<number>();
  const knownSize = sizes[stream] ?? 0;
  const foundHere = found?.stream === stream && found.attempt === source.attempt ? found : undefined;

  useEffect(() => {
    if (!element.current) return;
    const opened = new LogScroller(
      element.current,
      (query) => get(withQuery(bytesPath, query)),
      (state) => flushSync(() => setState(state)),
    );
    scroller.current = opened;
    return () => {
      opened.close();
      setState(START);
    };
  }, [bytesPath]);

  // A log that had come to rest grows again when its run is resumed, or when a check adds to it.
  useEffect(() => scroller.current?.grewTo(knownSize), [knownSize]);
  useEffect(() => {
    if (foundHere) scroller.current?.reveal(foundHere.offset);
  }, [foundHere]);

  const goTo = (to: number | 'end'): void => scroller.current?.goTo(to);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    goTo(event.key === 'Home' ? 0 : 'end');
  };
  const size = window?.size ?? 0;
  const percent = dragged ?? (following ? 100 : Math.round((position / size) * 1000) / 10);
  return (
    <div className="log">
      <div className="log-toolbar">
        {children}
        {window?.live && <Badge tone="info">Live</Badge>}
        <LogSearch
          source={source}
          sizes={sizes}
          stream={stream}
          onFound={(match) => {
            setFound(match);
            if (match) onStream?.(match.stream);
          }}
        />
        <div className="log-buttons">
          <IconButton icon={ChevronsUp} label="Go to the start" onClick={() => goTo(0)} />
          <IconButton icon={ChevronsDown} label="Go to the end" onClick={() => goTo('end')} />
          <a
            className="button ghost icon"
            href={apiUrl(streamPath(source, 'download', stream))}
            aria-label="Download the log"
            title="Download the log"
          >
            <Download />
          </a>
        </div>
      </div>
      <div className="log-body">
        <div
          ref={element}
          className="log-text"
          role="log"
          aria-live="off"
          aria-label="Log"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it.
          tabIndex={0}
          onScroll={() => scroller.current?.scrolled()}
          onKeyDown={onKeyDown}
          onWheel={() => setDragged(undefined)}
        >
          {window?.chunks.map(({ start, content }) => (
            <ChunkText key={start} content={content} highlight={found?.text} isFound={foundHere?.offset === start} />
          ))}
        </div>
        {size === 0 && (
          <div className="log-note">
            {window || error ? (error?.message ?? (window?.live ? 'No output yet' : 'No output')) : <Loading />}
          </div>
        )}
      </div>
      {size > 2 * CHUNK_BYTES && (
        <div className="log-position muted small">
          <input
            type="range"
            aria-label="Position in the log"
            step={0.1}
            value={percent}
            onChange={({ target: { valueAsNumber } }) => {
              setDragged(valueAsNumber);
              goTo(valueAsNumber === 100 ? 'end' : Math.floor((size * valueAsNumber) / 100));
            }}
            onPointerUp={() => setDragged(undefined)}
            onBlur={() => setDragged(undefined)}
          />
          {error?.message ?? `${Math.round(percent)}% of ${formatBytes(size)}`}
        </div>
      )}
    </div>
  );
}

const ChunkText = memo(function ChunkText(props: { content: string; highlight?: string; isFound: boolean }): ReactNode {
  const { content, highlight, isFound } = props;
  const split = isFound ? content.indexOf('\n') + 1 || content.length : 0;
  return (
    <pre>
      {isFound && (
        <span className="log-found">
          <AnsiText text={content.slice(0, split)} highlight={highlight} />
        </span>
      )}
      <AnsiText text={content.slice(split)} highlight={highlight} />
    </pre>
  );
});
