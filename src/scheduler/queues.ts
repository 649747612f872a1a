import type { Engine } from '../engine/engine.ts';
import { fleet, sharedLimit } from '../engine/placement/fleet.ts';
import { isInterrupted } from '../engine/requests/find-run.ts';
import { isForThisHome, takeFromQueue } from '../engine/requests/resume.ts';
import type { RunRow } from '../store/store.ts';
import { messageOf } from '../values/failure.ts';
import { say, waitBriefly } from './duty.ts';
import { SetAside } from './set-aside.ts';
import { servedRoutes } from './workers/relay.ts';

/** A long queue with a high limit then takes turns with the others. */
const MOST_PER_PASS = 100;

/** Starts queued runs as their queues allow, and adopts runs whose process has died. */
export class QueueServer {
  private readonly setAside = new SetAside();
  /** The runs that are on their way to being claimed, by key: their queues. */
  private readonly taking = new Map<string, string>();
  /** The runs that this process owned and did not drive at the last look, by key: the lengths of their journals. */
  private undriven = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly signal: AbortSignal,
    private readonly lookAgain: () => void,
  ) {}

  /** With `onlyOwn`, it leaves the runs of processes that have died. */
  async adoptInterrupted({ onlyOwn = false } = {}): Promise<void> {
    const { store, id, drivers } = this.engine;
    const running = await store.listRuns({ statuses: ['running'] });
    // A fault of the store can make this very process drop a run. One that it has only just claimed looks the same once.
    const undriven = running.filter((row) => row.owner === id && !drivers.has(row.key));
    const dropped = undriven.filter((row) => this.undriven.get(row.key) === row.seq);
    this.undriven = new Map(undriven.map((row) => [row.key, row.seq]));
    const interrupted = running.filter((row) => !onlyOwn && row.owner !== id && isInterrupted(row) && this.isOwn(row));
    for (const row of [...dropped, ...interrupted]) if (this.isFree(row)) await waitBriefly(this.take(row));
  }

  async startQueued(): Promise<void> {
    const { store } = this.engine;
    const queues = await store.busyQueues();
    if (queues.length === 0) return;
    const running = await store.listRuns({ statuses: ['running'] });
    const occupied = new Map<string, number>();
    for (const queue of new Map([...this.taking, ...running.map((row) => [row.key, row.queue] as const)]).values()) {
      occupied.set(queue, (occupied.get(queue) ?? 0) + 1);
    }
    const members = await fleet(this.engine);
    for (const queue of queues) {
      const wanted = Math.min(sharedLimit(this.engine, members, queue) - (occupied.get(queue) ?? 0), MOST_PER_PASS);
      if (wanted <= 0) continue;
      const heads = await this.heads(queue, wanted);
      const room = wanted - (heads[0] ? await this.aheadForWorkers(heads[0]) : 0);
      for (const row of heads.slice(0, Math.max(room, 0))) await waitBriefly(this.take(row));
    }
  }

  /** The first runs of the queue that this process may take, past any that wait for another machine. */
  private async heads(queue: string, wanted: number): Promise<RunRow[]> {
    const { store, site } = this.engine;
    for (let limit = wanted + this.setAside.count() + this.taking.size; ; limit *= 4) {
      const rows = await store.listQueued(queue, limit, site && 'local');
      const heads = rows.filter((row) => this.isFree(row) && this.isOwn(row));
      if (!site || heads.length >= wanted || rows.length < limit) return heads;
    }
  }

  /** A scheduler is quicker to a free slot than a worker, so it has to leave those of older runs alone. */
  private async aheadForWorkers({ queue, queuedAt = 0 }: RunRow): Promise<number> {
    const { store, site } = this.engine;
    const routes = site ? servedRoutes(await store.dispatches.lines(), await fleet(this.engine), queue) : [];
    return routes.length > 0 ? store.dispatches.countAhead(queue, routes, queuedAt) : 0;
  }

  private isOwn(row: RunRow): boolean {
    return isForThisHome(this.engine, row);
  }

  private isFree({ key }: RunRow): boolean {
    return !this.setAside.has(key) && !this.taking.has(key);
  }

  private async take(row: RunRow): Promise<void> {
    if (this.signal.aborted) return;
    const report = (error: unknown): void => {
      this.setAside.add(row.key);
      if (!this.signal.aborted) say(this.engine, 'error', messageOf(error), `${row.name}:${row.id}`);
    };
    this.taking.set(row.key, row.queue);
    try {
      const queue = {
        name: row.queue,
        limit: sharedLimit(this.engine, await fleet(this.engine), row.queue),
        ignoredOwners: [],
      };
      const taken = await takeFromQueue(this.engine, row, queue);
      if (taken === 'held') this.setAside.add(row.key);
      if (typeof taken === 'object') taken.rested.catch(report);
    } catch (error) {
      report(error);
    }
    this.taking.delete(row.key);
    this.lookAgain();
  }
}
