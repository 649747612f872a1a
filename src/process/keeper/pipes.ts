import { execFileSync } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';

export interface Pipe {
  readonly reader: Socket;
  /** For a child to inherit. The caller closes it. */
  readonly writeFd: number;
}

/**
 * Real pipes, made from FIFOs. What Node calls a pipe is a socket, on which a step's `> /dev/stderr` fails; and on a
 * plain file it would empty the log.
 */
export class Pipes {
  private readonly free: string[] = [];
  private made = 0;

  constructor(private readonly dir: string) {}

  open(): Pipe {
    if (this.free.length === 0) this.makeMore();
    const path = this.free.pop() ?? '';
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const reader = new Socket({ fd, readable: true, writable: false });
    // The end comes when the last writer has gone, so nothing of this step can turn up in another's log.
    reader.on('end', () => this.free.push(path));
    return { reader, writeFd: openSync(path, constants.O_WRONLY) };
  }

  /** After the directory was removed from under the keeper. */
  forget(): void {
    this.free.length = 0;
  }

  private makeMore(): void {
    const paths = Array.from({ length: Math.max(8, this.made) }, (_, index) => `${this.dir}/pipe-${this.made + index}`);
    this.made += paths.length;
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore' });
    this.free.push(...paths);
  }
}
