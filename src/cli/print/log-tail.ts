import { diskFiles, readRange } from '../../process/files.ts';
import { plain } from './safe-text.ts';
import { sizeText } from './words.ts';

const MAX_LINES = 50;
const MAX_BYTES = 256 * 1024;

/** The last lines of a log, read from its end. A log that is missing has none. */
export function logTail(path: string): string[] {
  const size = diskFiles.size(path);
  if (size === 0) return [];
  const start = Math.max(0, size - MAX_BYTES);
  const text = readRange(path, start, size).toString();
  const lines = plain(text)
    .split('\n')
    .flatMap((line) => line.trim() || []);
  const tail = lines.slice(-MAX_LINES);
  // Counting the lines that were cut would mean reading all of them.
  if (start > 0) return [`... (more lines: the log has ${sizeText(size)})`, ...tail];
  return lines.length > tail.length ? [`... (${lines.length - tail.length} more lines)`, ...tail] : tail;
}
