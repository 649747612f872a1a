import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { IconButton } from '../components/Button.tsx';
import { SearchBox } from '../components/SearchBox.tsx';
import { useSettled } from '../components/settled.ts';
import type { LogSource, StreamSizes } from './streams.ts';
import { type StreamMatches, useMatches } from './use-matches.ts';

export interface Found {
  readonly text: string;
  readonly attempt?: number;
  readonly stream: string;
  /** Where the match's line starts; in a long line, where the match does. */
  readonly offset: number;
}

interface LogSearchProps {
  readonly source: LogSource;
  readonly sizes: StreamSizes;
  /** The one on the page. */
  readonly stream: string;
  readonly onFound: (found?: Found) => void;
}

/** Which match of a search the reader is at. Counted within its stream, it stays the same as the others grow. */
interface Cursor {
  readonly search: string;
  readonly stream: string;
  readonly index: number;
}

/** Matches are counted this far beyond the reader's. */
const COUNTED_AHEAD = 10_000;

/** A search begins in the stream on the page, and in another only if that has no match. */
function firstStream(results: readonly StreamMatches[], shown: string): string | undefined {
  const own = results.find(({ stream }) => stream === shown);
  if (own?.offsets.length) return shown;
  return own?.hasMore ? undefined : results.find(({ offsets }) => offsets.length > 0)?.stream;
}

/** Searches every stream of a log, whole, on the server. */
export function LogSearch({ source, sizes, stream: shown, onFound }: LogSearchProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [latest, setCursor] = useState<Cursor>();
  const text = useSettled(typed);
  const { attempt } = source;
  const search = `${attempt} ${text}`;
  const cursor = latest?.search === search ? latest : undefined;
  const results = useMatches(source, sizes, text, (cursor?.index ?? 0) + COUNTED_AHEAD);
  const first = cursor ? undefined : firstStream(results, shown);
  if (first) setCursor({ search, stream: first, index: 0 });

  const matches = results.flatMap(({ stream, offsets }) => offsets.map((offset, index) => ({ stream, index, offset })));
  const position = matches.findIndex(({ stream, index }) => stream === cursor?.stream && index === cursor.index);
  const { stream, offset = 0 } = matches[position] ?? {};
  const report = useEffectEvent(onFound);
  useEffect(() => report(stream ? { text, attempt, stream, offset } : undefined), [text, attempt, stream, offset]);

  const move = (by: 1 | -1): void => {
    const match = matches.at((position + by) % matches.length);
    if (!match) return;
    setCursor({ search, ...match });
    // The only match is shown again, since the reader may have scrolled away from it.
    if (matches.length === 1) onFound({ text, attempt, ...match });
  };
  const hasMore = results.some((result) => result.hasMore);
  const count = `${(position + 1).toLocaleString('en')} of ${matches.length.toLocaleString('en')}${hasMore ? '+' : ''}`;
  const error = results.find((result) => result.error)?.error;
  return (
    <div className="row log-search">
      <span className="muted small" role="status">
        {text && (error?.message ?? (stream ? count : hasMore ? 'Searching…' : 'No matches'))}
      </span>
      <SearchBox
        label="Search the log"
        value={typed}
        maxLength={1000}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && move(event.shiftKey ? -1 : 1)}
      />
      {text && <IconButton icon={ChevronUp} label="Previous match" onClick={() => move(-1)} />}
      {text && <IconButton icon={ChevronDown} label="Next match" onClick={() => move(1)} />}
    </div>
  );
}
