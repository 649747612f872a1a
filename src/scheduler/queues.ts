import type { Engine } from '../engine/engine.ts';
import { isInterrupted } from '../engine/requests/find-run.ts';
import { queueLimit, takeFromQueue } from '../engine/requests/resume.ts';
import type { RunRow } from '../store/store.ts';
import { messageOf } from '../values/failure.ts';

/** How soon a run that could not be taken is tried again. */
const HELD_FOR_MS = 30_000;
const MOST_PER_PASS = 100;

/** Starts queued runs as their queues allow, and adopts runs whose process has died. */
export class QueueServer {
  /** Runs to leave alone for now, by key: until when. */
  private readonly held = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly onRest: () => void,
  ) {}

  async adoptInterrupted(): Promise<void> {
    const { store, id, drivers } = this.engine;
    for (const row of await store.listRuns({ statuses: ['running'] })) {
      // A fault of the store can make this very process drop a run.
      const isDropped = row.owner === id && !drivers.has(row.key) && (await store.run(row.key))?.seq === row.seq;
      if ((isInterrupted(row) || isDropped) && !this.isHeld(row)) await this.take(row);
    }
  }

  async startQueued(): Promise<void> {
    const { store } = this.engine;
    const queues = await store.busyQueues();
    const running = queues.length > 0 ? await store.listRuns({ statuses: ['running'] }) : [];
    for (const queue of queues) {
      const free = queueLimit(this.engine, queue) - running.filter((row) => row.queue === queue).length;
      const wanted = Math.min(free, MOST_PER_PASS);
      if (wanted <= 0) continue;
      const heads = (await store.listQueued(queue, wanted + this.held.size)).filter((row) => !this.isHeld(row));
      for (const row of heads.slice(0, wanted)) await this.take(row);
    }
  }

  private isHeld({ key }: RunRow): boolean {
    for (const [each, until] of this.held) if (until <= performance.now()) this.held.delete(each);
    return this.held.has(key);
  }

  private async take(row: RunRow): Promise<void> {
    const hold = (): void => void this.held.set(row.key, performance.now() + HELD_FOR_MS);
    const report = (error: unknown): void => {
      hold();
      this.engine.observer.log?.({
        at: Date.now(),
        level: 'error',
        message: messageOf(error),
        run: `${row.name}:${row.id}`,
      });
    };
    try {
      const queue = { name: row.queue, limit: queueLimit(this.engine, row.queue), ignoredOwners: [] };
      const taken = await takeFromQueue(this.engine, row, queue);
      if (typeof taken === 'object') return void taken.rested.catch(report).then(this.onRest);
      if (taken === 'held') hold();
    } catch (error) {
      report(error);
    }
    this.onRest();
  }
}
