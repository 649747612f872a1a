import { execFileSync } from 'node:child_process';
import { constants, existsSync, openSync } from 'node:fs';
import { Pipe, type PipeReader, type Pipes } from './pipes.ts';

/** Pipes for a system whose C library is out of reach. */
export class Fifos implements Pipes {
  private free: string[] = [];
  private made = 0;

  constructor(private readonly dir: string) {}

  open({ data, end }: PipeReader): Pipe {
    const path = this.take();
    const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return new Pipe(readFd, openSync(path, constants.O_WRONLY), {
      data,
      end: (): void => {
        // The FIFO is reused only after its last writer has gone, so that no output reaches another step's log.
        this.free.push(path);
        end();
      },
    });
  }

  private take(): string {
    for (;;) {
      if (this.free.length === 0) this.makeMore();
      const path = this.free.pop() ?? '';
      // A cleaner of the temporary directory may have removed it.
      if (existsSync(path)) return path;
    }
  }

  private makeMore(): void {
    const paths = Array.from({ length: Math.max(4, this.made) }, (_, index) => `${this.dir}/pipe-${this.made + index}`);
    this.made += paths.length;
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore' });
    this.free = paths;
  }
}
