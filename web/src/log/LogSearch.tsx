import { useInfiniteQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { LogMatches } from '../../../src/http/schemas/logs.ts';
import { get, withQuery } from '../api/client.ts';
import { IconButton } from '../components/Button.tsx';
import { SearchBox } from '../components/SearchBox.tsx';
import { useSettled } from '../components/settled.ts';

export interface Found {
  readonly text: string;
  /** Where the line starts. */
  readonly offset: number;
}

/** Searches the whole log on the server, a page of matches at a time. */
export function LogSearch({ path, onFound }: { path: string; onFound: (found?: Found) => void }): ReactNode {
  const [typed, setTyped] = useState('');
  const [index, setIndex] = useState(0);
  const q = useSettled(typed);
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey: [path, q],
    queryFn: ({ pageParam, signal }) => get<LogMatches>(withQuery(path, { q, from: pageParam }), signal),
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    enabled: q !== '',
    gcTime: 0,
  });
  const matches = data?.pages.flatMap((page) => page.matches) ?? [];
  const offset = matches[index]?.offset;
  const searching = offset === undefined && (hasNextPage || isFetching);

  useEffect(() => {
    if (searching && !isFetching && !error) void fetchNextPage();
  });
  const report = useEffectEvent(onFound);
  useEffect(() => report(offset === undefined ? undefined : { text: q, offset }), [q, offset]);
  if (index > 0 && offset === undefined && !searching) setIndex(0);

  const move = (by: 1 | -1): void => {
    if (searching) return;
    // A live log may hold the text by now.
    if (matches.length === 0 && q) void refetch();
    else setIndex(index + by < 0 ? Math.max(matches.length - 1, 0) : index + by);
  };
  const count = matches.length > 0 ? `${index + 1} of ${matches.length}${hasNextPage ? '+' : ''}` : 'No matches';
  return (
    <div className="row log-search">
      <span className="muted small" role="status">
        {q && (error?.message ?? (searching ? 'Searching…' : count))}
      </span>
      <SearchBox
        label="Search the log"
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setIndex(0);
        }}
        onKeyDown={(event) => event.key === 'Enter' && move(event.shiftKey ? -1 : 1)}
      />
      {q && <IconButton icon={ChevronUp} label="Previous match" onClick={() => move(-1)} />}
      {q && <IconButton icon={ChevronDown} label="Next match" onClick={() => move(1)} />}
    </div>
  );
}
