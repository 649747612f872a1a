import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryFilters,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useRef } from 'react';
import { ApiError, get } from './client.ts';

export const SESSION_PATH = '/auth/me';

function noticeLapsedSession(error: Error): void {
  const isSignedIn = queryClient.getQueryState([SESSION_PATH])?.status === 'success';
  if (isSignedIn && error instanceof ApiError && error.status === 401) {
    void queryClient.invalidateQueries({ queryKey: [SESSION_PATH] });
  }
}

/** Every query's key starts with its API path. */
export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLapsedSession }),
  mutationCache: new MutationCache({ onError: noticeLapsedSession }),
  defaultOptions: {
    // The server is usually on this machine, which can reach it with no network.
    queries: { retry: false, networkMode: 'always', refetchOnWindowFocus: false },
    mutations: { networkMode: 'always' },
  },
});

interface ReadOptions<T> {
  /** Go on showing the last path's data while another loads, as a list does under its filter. */
  readonly keepPrevious?: boolean;
  /** For what changes with no event to say so, such as files. */
  readonly everyMs?: number | ((data: T) => number);
}

function useRead<T>(path: string | undefined, live: boolean, options?: ReadOptions<T>): UseQueryResult<T> {
  const everyMs = options?.everyMs;
  return useQuery<T>({
    queryKey: [path],
    queryFn: ({ signal }) => get<T>(path ?? '', signal),
    enabled: path !== undefined,
    meta: { live },
    refetchInterval: ({ state: { data } }) =>
      (typeof everyMs === 'function' ? data && everyMs(data) : everyMs) || false,
    ...(options?.keepPrevious && { placeholderData: (previous) => previous }),
  });
}

/** Reads an API path, and reads it again whenever the server announces a change that could touch it. */
export function useLive<T>(path: string | undefined, options?: ReadOptions<T>): UseQueryResult<T> {
  return useRead(path, true, options);
}

/** Reads an API path once each time that it is shown. */
export function useOnce<T>(path: string | undefined, options?: ReadOptions<T>): UseQueryResult<T> {
  return useRead(path, false, options);
}

/** Reads the live queries again: all of them, or those whose path passes the test. */
export async function refreshLive(touches: (path: string) => boolean = () => true): Promise<void> {
  const filters: QueryFilters = {
    predicate: (query) => query.meta?.live === true && touches(String(query.queryKey[0])),
  };
  // A first load that is under way would otherwise be left to finish, with an answer from before the change.
  await queryClient.cancelQueries(filters);
  await queryClient.invalidateQueries(filters);
}

/** A request that changes something. It settles once the live queries show the change. */
export function useAction<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  // A second click can come before the button has been drawn as busy. It shares the first one's request.
  const underWay = useRef<{ input: Input; result: Promise<Result> }>(undefined);
  const actOnce = (input: Input): Promise<Result> => {
    if (underWay.current && underWay.current.input === input) return underWay.current.result;
    const result = act(input).finally(() => {
      underWay.current = undefined;
    });
    underWay.current = { input, result };
    return result;
  };
  return useMutation({ mutationFn: actOnce, onSettled: () => refreshLive() });
}
