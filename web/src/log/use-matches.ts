import { type UseQueryOptions, useQueries } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { LogMatches } from '../../../src/api/schemas/logs.ts';
import { get, withQuery } from '../api/client.ts';
import { type LogSource, type StreamSizes, streamPath } from './streams.ts';

/** What has been found in one stream so far. */
export interface StreamMatches {
  readonly stream: string;
  readonly offsets: readonly number[];
  /** Part of the stream has not been searched yet. */
  readonly hasMore: boolean;
  readonly error: Error | null;
}

type Progress = Omit<LogMatches, 'matches'> & { readonly offsets: readonly number[] };

const PAGE_SIZE = 1000;

async function searchOn(path: string, known: Progress | undefined, signal: AbortSignal): Promise<Progress> {
  const from = known?.end ?? 0;
  const { matches, ...rest } = await get<LogMatches>(withQuery(path, { from, limit: PAGE_SIZE }), signal);
  const kept = known?.offsets.filter((offset) => offset < from) ?? [];
  return { ...rest, offsets: [...kept, ...matches.map(({ offset }) => offset)] };
}

/** Searches each stream on the server until it has `wanted` matches, and searches on as it grows. */
export function useMatches(source: LogSource, sizes: StreamSizes, text: string, wanted: number): StreamMatches[] {
  const streams = Object.keys(sizes).filter((stream) => text !== '' && sizes[stream]);
  const queries = useQueries({
    queries: streams.map((stream) => {
      const path = withQuery(streamPath(source, 'search', stream), { q: text });
      return {
        queryKey: [path],
        queryFn: ({ client, signal }): Promise<Progress> => searchOn(path, client.getQueryData([path]), signal),
        gcTime: 0,
      } satisfies UseQueryOptions<Progress>;
    }),
  });
  useEffect(() => {
    for (const [index, { data, error, isFetching, refetch }] of queries.entries()) {
      const isBehind = data && (data.next !== undefined || data.size < (sizes[streams[index] ?? ''] ?? 0));
      if (isBehind && data.offsets.length < wanted && !isFetching && !error) void refetch();
    }
  });
  return queries.map(({ data, error }, index) => ({
    stream: streams[index] ?? '',
    offsets: data?.offsets ?? [],
    hasMore: !data || data.next !== undefined || data.offsets.length >= wanted,
    error,
  }));
}
