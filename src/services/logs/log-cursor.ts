import { StringDecoder } from 'node:string_decoder';
import { diskFiles, readRange } from '../../process/files.ts';

const CHUNK_BYTES = 64 * 1024;

/** A read position in a log that may still be growing. It reads in chunks, so memory use does not grow with the log. */
export class LogCursor {
  offset = 0;
  private unfinished = '';
  private readonly decoder = new StringDecoder();

  constructor(readonly path: string) {}

  /** None while the file does not exist. */
  unreadBytes(): number {
    return Math.max(0, diskFiles.size(this.path) - this.offset);
  }

  /** The whole lines of the next piece, up to `end`. A line that is longer than a piece comes in parts. */
  readLines(end = Number.POSITIVE_INFINITY): string[] {
    if (this.unreadBytes() === 0) return [];
    const bytes = readRange(this.path, this.offset, Math.min(end, this.offset + CHUNK_BYTES));
    this.offset += bytes.length;
    const lines = (this.unfinished + this.decoder.write(bytes)).split('\n');
    this.unfinished = lines.pop() ?? '';
    return this.unfinished.length < CHUNK_BYTES ? lines : [...lines, ...this.flush()];
  }

  /** The last line, if it has no line break. */
  flush(): string[] {
    const rest = this.unfinished;
    this.unfinished = '';
    return rest === '' ? [] : [rest];
  }

  skipToEnd(): void {
    this.offset += this.unreadBytes();
    this.unfinished = '';
  }
}
