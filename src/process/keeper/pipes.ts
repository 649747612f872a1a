import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { Socket } from 'node:net';

export interface PipeReader {
  data(chunk: Buffer): void;
  /** The last writer has gone. */
  end(): void;
}

/** Most checks are over by then, and their output fits the pipe, so they never cost a stream. */
const WATCH_AFTER_MS = 10;

let scratch: Buffer | undefined;

export class Pipe {
  /** For a child to inherit. */
  readonly writeFd: number;
  private readonly readFd: number;
  private timer?: NodeJS.Timeout;

  constructor(
    path: string,
    private readonly reader: PipeReader,
  ) {
    this.readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeFd = openSync(path, constants.O_WRONLY);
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

/**
 * Real pipes, made from FIFOs. What Node calls a pipe is a socket, on which a step's `> /dev/stderr` fails; and on a
 * plain file it would empty the log.
 */
export class Pipes {
  private free: string[] = [];
  private made = 0;

  constructor(private readonly dir: string) {}

  open({ data, end }: PipeReader): Pipe {
    const { free } = this;
    if (free.length === 0) this.makeMore();
    const path = free.pop() ?? '';
    return new Pipe(path, {
      data,
      end(): void {
        // Only now, so that nothing of this step can turn up in another's log.
        free.push(path);
        end();
      },
    });
  }

  /** For a directory that has just been made, or made again. */
  reset(): void {
    this.free = [];
    this.makeMore();
  }

  private makeMore(): void {
    const paths = Array.from({ length: Math.max(4, this.made) }, (_, index) => `${this.dir}/pipe-${this.made + index}`);
    this.made += paths.length;
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore' });
    this.free.push(...paths);
  }
}
