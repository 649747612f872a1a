import { type AgentLimits, LOG_TAIL_LINES } from '../../../director/limits.ts';
import type { LogTails } from '../../../director/observation.ts';
import type { Files } from '../../../process/files.ts';

const CHUNK_BYTES = 64 * 1024;
/** With no limit on observations, a log with no line breaks must still fit in memory. */
const MAX_TAIL_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** The last lines of two logs, which are one file when they are merged. */
export function readTails(
  files: Files,
  logs: { readonly stdout: string; readonly stderr: string },
  limits: AgentLimits,
): LogTails {
  // A little more than can be kept, so that the observation is seen to be too long and is marked as cut.
  const maxBytes = Math.min((limits.observationBytes || MAX_TAIL_BYTES) + CHUNK_BYTES, MAX_TAIL_BYTES);
  return {
    stdout: readTail(files, logs.stdout, maxBytes),
    stderr: logs.stderr === logs.stdout ? '' : readTail(files, logs.stderr, maxBytes),
  };
}

function readTail(files: Files, path: string, maxBytes: number): string {
  const size = files.size(path);
  if (size === 0) return '';
  const start = startOfTail(files, path, size);
  return files.read(path, { start, end: Math.min(size, start + maxBytes) })?.toString() ?? '';
}

function startOfTail(files: Files, path: string, size: number): number {
  let lines = 0;
  // A line break at the very end starts no line.
  for (let end = size - 1; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const chunk = files.read(path, { start, end }) ?? Buffer.alloc(0);
    for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.subarray(0, at).lastIndexOf(NEWLINE)) {
      lines += 1;
      if (lines === LOG_TAIL_LINES) return start + at + 1;
    }
  }
  return 0;
}
