import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { get, request } from '../api/client.ts';

/** Recorded evidence never changes, so it is read once. */
export function useRecorded<T>(path: string | undefined): UseQueryResult<T> {
  return useQuery<T>({
    queryKey: [path],
    queryFn: ({ signal }) => get<T>(path ?? '', signal),
    enabled: path !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}

export function useRecordedText(path: string | undefined): UseQueryResult<string> {
  return useQuery({
    queryKey: [path, 'text'],
    queryFn: async ({ signal }) => (await request(path ?? '', { signal })).text(),
    enabled: path !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}
