import type { LogBytes } from '../../../src/api/schemas/logs.ts';
import type { Query } from '../api/client.ts';

/** A stretch of a log, in bytes from `start` to `end`. */
export type Chunk = Pick<LogBytes, 'content' | 'start' | 'end'>;

/** The part of a log that is on the page: chunks that follow one another. Its size does not depend on the log's. */
export interface LogWindow {
  readonly chunks: readonly Chunk[];
  readonly size: number;
  readonly live: boolean;
}

export type ReadLog = (query: Query) => Promise<LogBytes>;

export const CHUNK_BYTES = 32_768;

export const startOf = (window: LogWindow): number => window.chunks[0]?.start ?? 0;
export const endOf = (window: LogWindow): number => window.chunks.at(-1)?.end ?? 0;

/** With `align`, an offset inside a line opens at the next line. */
export async function openAt(read: ReadLog, at: number | 'end', align = true): Promise<LogWindow> {
  const { size, live, ...chunk } = await read({ length: CHUNK_BYTES, ...(at !== 'end' && { from: at, align }) });
  return { chunks: [chunk], size, live };
}

export async function withEarlier(read: ReadLog, window: LogWindow): Promise<LogWindow> {
  const { size, live, ...chunk } = await read({ length: CHUNK_BYTES, before: startOf(window) });
  return { chunks: chunk.content ? [chunk, ...window.chunks] : window.chunks, size, live };
}

export async function withLater(read: ReadLog, window: LogWindow): Promise<LogWindow> {
  const { size, live, ...chunk } = await read({ length: CHUNK_BYTES, from: endOf(window) });
  if (!chunk.content) return { chunks: window.chunks, size, live };
  const last = window.chunks.at(-1);
  // A live log arrives in scraps. Joining them keeps its lines whole and its chunks few.
  const room = last?.content.endsWith('\n') ? CHUNK_BYTES / 2 : CHUNK_BYTES * 2;
  if (!last || last.end - last.start >= room) return { chunks: [...window.chunks, chunk], size, live };
  const joined = { content: last.content + chunk.content, start: last.start, end: chunk.end };
  return { chunks: [...window.chunks.slice(0, -1), joined], size, live };
}
