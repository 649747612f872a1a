import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { type Limits, LOG_TAIL_LINES } from '../../../agent/limits.ts';
import type { Tails } from '../../../agent/observation.ts';

const CHUNK_BYTES = 64 * 1024;
/** With no limit on observations, a log with no line breaks must still fit in memory. */
const MAX_TAIL_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** The last lines of two logs, which are one file when they are merged. */
export function readTails(logs: { readonly stdout: string; readonly stderr: string }, limits: Limits): Tails {
  // A little more than can be kept, so that the observation is seen to be too long and is marked as cut.
  const maxBytes = Math.min((limits.observationBytes || MAX_TAIL_BYTES) + CHUNK_BYTES, MAX_TAIL_BYTES);
  return {
    stdout: readTail(logs.stdout, maxBytes),
    stderr: logs.stderr === logs.stdout ? '' : readTail(logs.stderr, maxBytes),
  };
}

function readTail(path: string, maxBytes: number): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0) return '';
  const fd = openSync(path, 'r');
  try {
    const start = startOfTail(fd, size);
    return readRange(fd, start, Math.min(size, start + maxBytes)).toString();
  } finally {
    closeSync(fd);
  }
}

function startOfTail(fd: number, size: number): number {
  let lines = 0;
  // A line break at the very end starts no line.
  for (let end = size - 1; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const chunk = readRange(fd, start, end);
    for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.subarray(0, at).lastIndexOf(NEWLINE)) {
      lines += 1;
      if (lines === LOG_TAIL_LINES) return start + at + 1;
    }
  }
  return 0;
}

function readRange(fd: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(end - start);
  return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
}
