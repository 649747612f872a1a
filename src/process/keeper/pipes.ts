import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';

export interface Pipe {
  readonly reader: Socket;
  /** For a child to inherit. The caller closes it. */
  readonly writeFd: number;
}

/** What one step needs. */
const SPARES = 2;

/**
 * Real pipes, made from FIFOs. What Node calls a pipe is a socket, on which a step's `> /dev/stderr` fails; and on a
 * plain file it would empty the log.
 */
export class Pipes {
  private free: string[] = [];
  private readonly spares: Pipe[] = [];
  private made = 0;

  constructor(private readonly dir: string) {}

  open(): Pipe {
    const pipe = this.spares.pop() ?? this.connect();
    pipe.reader.ref();
    return pipe;
  }

  /** Opens the next step's pipes ahead of time. They do not keep the keeper alive. */
  stock(): void {
    try {
      while (this.spares.length < SPARES && this.free.length > 0) this.spares.push(this.connect());
    } catch {
      // The step that needs them will meet the same fault, and report it.
    }
    for (const { reader } of this.spares) reader.unref();
  }

  /** After the directory was removed from under the keeper. */
  forget(): void {
    this.free = [];
    for (const { reader, writeFd } of this.spares.splice(0)) {
      reader.destroy();
      closeSync(writeFd);
    }
  }

  private connect(): Pipe {
    const { free } = this;
    if (free.length === 0) this.makeMore();
    const path = free.pop() ?? '';
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const reader = new Socket({ fd, readable: true, writable: false });
    // The end comes when the last writer has gone, so nothing of this step can turn up in another's log.
    reader.on('end', () => free.push(path));
    return { reader, writeFd: openSync(path, constants.O_WRONLY) };
  }

  private makeMore(): void {
    const paths = Array.from({ length: Math.max(4, this.made) }, (_, index) => `${this.dir}/pipe-${this.made + index}`);
    this.made += paths.length;
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore' });
    this.free.push(...paths);
  }
}
