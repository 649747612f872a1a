import type { LogBytes } from '../../../src/api/schemas/logs.ts';
import { withQuery } from '../api/client.ts';
import { useLive } from '../api/queries.ts';

/** A run's or a step's log: its API path and, for a step, the attempt. */
export interface LogSource {
  readonly path: string;
  readonly attempt?: number;
}

/** The size in bytes of each stream of a log, by its name. */
export type StreamSizes = Readonly<Record<string, number>>;

export function streamPath({ path, attempt }: LogSource, route: string, stream: string): string {
  return withQuery(`${path}/${route}`, { stream, attempt });
}

/** Live. It is 0 for a stream that does not exist. */
export function useStreamSize(source: LogSource | undefined, stream: string): number {
  const probe = source && withQuery(streamPath(source, 'bytes', stream), { length: 16 });
  return useLive<LogBytes>(probe, { everyMs: ({ live }) => (live ? 1000 : 0) }).data?.size ?? 0;
}
