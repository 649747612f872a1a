import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { plain } from './safe-text.ts';
import { sizeText } from './words.ts';

const MOST_LINES = 50;
const MOST_BYTES = 256 * 1024;

/** The last lines of a log, read from its end. A log that is missing has none. */
export function logTail(path: string): string[] {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0) return [];
  const start = Math.max(0, size - MOST_BYTES);
  const text = readPart(path, start, size - start).toString();
  const lines = plain(text)
    .split('\n')
    .flatMap((line) => line.trim() || []);
  const tail = lines.slice(-MOST_LINES);
  // Counting the lines that were cut would mean reading all of them.
  if (start > 0) return [`... (more lines: the log has ${sizeText(size)})`, ...tail];
  return lines.length > tail.length ? [`... (${lines.length - tail.length} more lines)`, ...tail] : tail;
}

export function readPart(path: string, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const fd = openSync(path, 'r');
  try {
    return buffer.subarray(0, readSync(fd, buffer, 0, length, start));
  } finally {
    closeSync(fd);
  }
}
