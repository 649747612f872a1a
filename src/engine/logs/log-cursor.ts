import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const CHUNK_BYTES = 64 * 1024;

/** A place in a log that may still be growing. It reads a piece at a time, so any log fits in memory. */
export class LogCursor {
  offset = 0;
  private unfinished = '';
  private readonly decoder = new StringDecoder();

  constructor(readonly path: string) {}

  /** None while the file does not exist. */
  unreadBytes(): number {
    return Math.max(0, (statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) - this.offset);
  }

  /** The whole lines of the next piece. A line that is longer than a piece comes in parts. */
  readLines(): string[] {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.unreadBytes()));
    if (buffer.length === 0) return [];
    const fd = openSync(this.path, 'r');
    try {
      const length = readSync(fd, buffer, 0, buffer.length, this.offset);
      this.offset += length;
      const lines = (this.unfinished + this.decoder.write(buffer.subarray(0, length))).split('\n');
      this.unfinished = lines.pop() ?? '';
      return this.unfinished.length < CHUNK_BYTES ? lines : [...lines, ...this.flush()];
    } finally {
      closeSync(fd);
    }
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
