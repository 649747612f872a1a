import type { Slots } from '../../runtime/context/cluster.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { HeldJob } from './broker.ts';
import { serveJob } from './serve-job.ts';

/** The jobs that a worker is serving. */
export class ActiveJobs {
  readonly jobs = new Set<Promise<void>>();
  /** The keys of their runs. */
  readonly keys = new Set<string>();
  private readonly release = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly slots: Slots,
    private readonly onFree: () => void,
  ) {}

  hasRoom(isUrgent = false): boolean {
    return (isUrgent || this.slots.hasRoom) && this.engine.cluster?.lease.isHeld === true;
  }

  serve(held: HeldJob): void {
    this.slots.taken += 1;
    const job = serveJob(this.engine, held, this.keys, this.release.signal).finally(() => {
      this.jobs.delete(job);
      this.slots.taken -= 1;
      this.onFree();
    });
    this.jobs.add(job);
  }

  /** Stops retaking runs. Resolves when each run has come to rest or been left, and its job is given back. */
  async releaseAll(): Promise<void> {
    this.release.abort();
    await Promise.all(this.jobs);
  }
}
