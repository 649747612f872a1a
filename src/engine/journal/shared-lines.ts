import { CHUNK_BYTES, type FileStore } from '../../store/files.ts';

const GATHER_MS = 1000;

/** A run's own log on a shared store. Whoever changes the run adds to it, so lines go to its end wherever that is. */
export class SharedLines {
  private unsent: Buffer[] = [];
  private timer?: NodeJS.Timeout;
  private sending = Promise.resolve();

  constructor(
    private readonly store: FileStore,
    private readonly key: string,
    private readonly path: string,
  ) {}

  add(text: string): void {
    this.unsent.push(Buffer.from(text));
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS).unref();
  }

  /** Never rejects: what fails goes with the next lines, and the journal has all that matters. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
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
