import type { Engine } from '../../engine/engine.ts';
import type { Slots } from '../../engine/placement/slots.ts';
import type { Delivery } from './broker.ts';
import { serveJob } from './serve-job.ts';

/** The jobs that a worker is seeing to. */
export class Hands {
  readonly jobs = new Set<Promise<void>>();
  /** The keys of their runs. */
  readonly active = new Set<string>();
  private readonly release = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly slots: Slots,
    private readonly onFree: () => void,
  ) {}

  get hasRoom(): boolean {
    return this.slots.hasRoom && this.engine.presence?.holdsLease === true;
  }

  serve(delivery: Delivery): void {
    this.slots.taken += 1;
    const job = serveJob(this.engine, delivery, this.active, this.release.signal).finally(() => {
      this.jobs.delete(job);
      this.slots.taken -= 1;
      this.onFree();
    });
    this.jobs.add(job);
  }

  /** No run is taken again from now on. Resolves when each has rested or been left, and its job is given back. */
  async letGo(): Promise<void> {
    this.release.abort();
    await Promise.all(this.jobs);
  }
}
