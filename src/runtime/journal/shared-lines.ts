import type { Clock } from '../../process/clock.ts';
import { CHUNK_BYTES, type FileStore } from '../../store/files.ts';

const GATHER_MS = 1000;

/** A run's own log on a shared store. Any process that changes the run appends to it. */
export class SharedLines {
  private unsent: Buffer[] = [];
  private cancelTimer?: () => void;
  private sending = Promise.resolve();

  constructor(
    private readonly store: FileStore,
    private readonly clock: Clock,
    private readonly key: string,
    private readonly path: string,
  ) {}

  add(text: string): void {
    this.unsent.push(Buffer.from(text));
    this.cancelTimer ??= this.clock.after(GATHER_MS, () => this.flush(), { isBackground: true });
  }

  /** Never rejects: what fails goes with the next lines, and the journal has all that matters. */
  flush(): Promise<void> {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    this.sending = this.sending.then(async () => {
      let bytes = Buffer.concat(this.unsent.splice(0));
      try {
        for (; bytes.length > 0; bytes = bytes.subarray(CHUNK_BYTES))
          await this.store.append(this.key, this.path, bytes.subarray(0, CHUNK_BYTES));
      } catch {
        this.unsent.unshift(bytes);
      }
    });
    return this.sending;
  }
}
