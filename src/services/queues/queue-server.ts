import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import { servedRoutes } from '../../cluster/workers/relay.ts';
import { logMessage, waitBriefly } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { takeFromQueue } from '../../runtime/execution/take-queued.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import type { RunRow } from '../../store/store.ts';
import { messageOf } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { isForThisHome } from '../runs/resume.ts';
import { Cooldown } from './cooldown.ts';

/** Limits the runs started from one queue in a pass, so that a long queue does not starve the others. */
const MAX_PER_PASS = 100;

/** Starts queued runs as their queues allow, and adopts runs whose process has died. */
export class QueueServer {
  private readonly cooldown: Cooldown;
  /** The queue of each run that is being claimed, by run key. */
  private readonly taking = new Map<string, string>();
  /** The journal length of each run that this process owned but was not driving at the last check, by run key. */
  private undriven = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly signal: AbortSignal,
    private readonly lookAgain: () => void,
  ) {
    this.cooldown = new Cooldown(engine.clock);
  }

  /**
   * Checks the queues after each commit that may have queued or ended a run. Returns a function that stops watching.
   */
  watch(): () => void {
    return this.engine.store.watch((news) => news?.isRoutine || this.lookAgain());
  }

  /** With `onlyOwn`, it leaves the runs of processes that have died. */
  async adoptInterrupted({ onlyOwn = false } = {}): Promise<void> {
    const { store, id, drivers } = this.engine;
    const running = await store.listRuns({ statuses: ['running'] });
    // A store error can make this process drop a run that it owns. A run that was just claimed looks the same, so a run
    // counts as dropped only if it is unchanged over two checks.
    const undriven = running.filter((row) => row.owner === id && !drivers.has(row.key));
    const dropped = undriven.filter((row) => this.undriven.get(row.key) === row.seq);
    this.undriven = new Map(undriven.map((row) => [row.key, row.seq]));
    const interrupted = running.filter(
      (row) => !onlyOwn && row.owner !== id && isInterrupted(row) && isForThisHome(this.engine, row),
    );
    for (const row of [...dropped, ...interrupted])
      if (this.isFree(row)) await waitBriefly(this.engine, this.take(row));
  }

  async startQueued(): Promise<void> {
    const { store } = this.engine;
    const queues = await store.busyQueues();
    if (queues.length === 0) return;
    const running = await store.listRuns({ statuses: ['running'] });
    const occupied = new Map<string, number>();
    for (const queue of new Map([...this.taking, ...running.map((row) => [row.key, row.queueKey] as const)]).values()) {
      occupied.set(queue, (occupied.get(queue) ?? 0) + 1);
    }
    const members = await fleet(this.engine);
    for (const queue of queues) {
      const wanted = Math.min(sharedLimit(this.engine, members, queue) - (occupied.get(queue) ?? 0), MAX_PER_PASS);
      if (wanted <= 0) continue;
      const heads = await this.heads(queue, wanted);
      const room = wanted - (heads[0] ? await this.aheadForWorkers(heads[0]) : 0);
      for (const row of heads.slice(0, Math.max(room, 0))) await waitBriefly(this.engine, this.take(row));
    }
  }

  /** The first runs of the queue that this process may take, past any that wait for another machine. */
  private async heads(queue: string, wanted: number): Promise<RunRow[]> {
    const { store } = this.engine;
    const { site } = this.engine.cluster ?? {};
    for (let limit = wanted + this.cooldown.count() + this.taking.size; ; limit *= 4) {
      const rows = await store.listQueued(queue, limit, site && 'local');
      // `DueRuns` queues a run that waits for a usage limit again when its time comes.
      const heads = rows.filter(
        (row) => row.resumesAt === undefined && this.isFree(row) && isForThisHome(this.engine, row),
      );
      if (!site || heads.length >= wanted || rows.length < limit) return heads;
    }
  }

  /**
   * Counts the older runs that wait for workers. A scheduler claims faster, and would otherwise take their capacity.
   */
  private async aheadForWorkers({ queueKey: queue, queuedAt = 0 }: RunRow): Promise<number> {
    const { store } = this.engine;
    const { site } = this.engine.cluster ?? {};
    const routes = site ? servedRoutes(await store.dispatches.groups(), await fleet(this.engine), queue) : [];
    return routes.length > 0 ? store.dispatches.countAhead(queue, routes, queuedAt) : 0;
  }

  private isFree({ key }: RunRow): boolean {
    return !this.cooldown.has(key) && !this.taking.has(key);
  }

  private async take(row: RunRow): Promise<void> {
    if (this.signal.aborted) return;
    const report = (error: unknown): void => {
      this.cooldown.add(row.key);
      if (!this.signal.aborted) logMessage(this.engine, 'error', messageOf(error), runLabel(row));
    };
    this.taking.set(row.key, row.queueKey);
    try {
      const queue = {
        name: row.queueKey,
        limit: sharedLimit(this.engine, await fleet(this.engine), row.queueKey),
        ignoredOwners: [],
      };
      const taken = await takeFromQueue(this.engine, row, queue);
      if (taken === 'held') this.cooldown.add(row.key);
      if (typeof taken === 'object') taken.rested.catch(report);
    } catch (error) {
      report(error);
    }
    this.taking.delete(row.key);
    this.lookAgain();
  }
}
