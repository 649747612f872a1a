import { closeSync, constants, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { Failure } from '../../values/failure.ts';
import type { Bind } from './libc.ts';

export interface PipeReader {
  data(chunk: Buffer): void;
  /** The last writer has gone. */
  end(): void;
}

/** Most short commands end within this time and their output fits the pipe, so they need no stream. */
const WATCH_AFTER_MS = 10;

let scratch: Buffer | undefined;

export class Pipe {
  private timer?: NodeJS.Timeout;

  constructor(
    /** It must not block. */
    private readonly readFd: number,
    /** For a child to inherit. */
    readonly writeFd: number,
    private readonly reader: PipeReader,
  ) {
    this.timer = setTimeout(() => this.watch(), WATCH_AFTER_MS);
  }

  /** Closes our own writing end. If no other writer is left, the reader may hear of the end before this returns. */
  release(): void {
    closeSync(this.writeFd);
    if (!this.timer) return;
    clearTimeout(this.timer);
    scratch ??= Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(this.readFd, scratch);
      if (length > 0) this.reader.data(Buffer.from(scratch.subarray(0, length)));
      const rest = length > 0 ? readSync(this.readFd, scratch) : 0;
      if (rest === 0) {
        closeSync(this.readFd);
        this.reader.end();
        return;
      }
      this.reader.data(Buffer.from(scratch.subarray(0, rest)));
    } catch {
      // It is empty, and something in the background still holds it open.
    }
    this.watch();
  }

  private watch(): void {
    this.timer = undefined;
    const { data, end } = this.reader;
    new Socket({ fd: this.readFd, readable: true, writable: false })
      .on('data', data)
      .on('close', end)
      .on('error', () => {});
  }
}

/** Real pipes. What Node calls a pipe is a socket, on which a step's `> /dev/stderr` fails; and on a plain file it would empty the log. */
export interface Pipes {
  open(reader: PipeReader): Pipe;
}

// The same on every architecture that the addon is built for.
const O_CLOEXEC = 0o2_000_000;
const F_SETFL = 4;

export function bindPipes(bind: Bind): Pipes {
  const pipe = bind('pipe2(int *, int)');
  const control = bind('fcntl(int, int, long)');
  const ends = new Int32Array(2);
  return {
    open(reader): Pipe {
      if (pipe(ends, O_CLOEXEC)) throw new Failure('could not make a pipe: too many open files');
      const [readFd = -1, writeFd = -1] = ends;
      control(readFd, F_SETFL, constants.O_NONBLOCK);
      return new Pipe(readFd, writeFd, reader);
    },
  };
}
