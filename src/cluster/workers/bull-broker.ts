import { randomUUID } from 'node:crypto';
import { createPostgresBackend, type Job, type PostgresQueueBackend, Queue, Worker } from 'bullmq';
import { type Clock, every } from '../../process/clock.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { hashOf } from '../../runtime/host/ids.ts';
import type { Dispatch } from '../../store/dispatches.ts';
import { connectionConfig, describeDatabase } from '../../store/postgres/open.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Broker, HeldJob } from './broker.ts';

/** Far shorter than a lease, so that a dead worker's job is free when its lease ends. An early lapse is harmless. */
const LOCK_MS = 6000;
const RENEW_MS = 2000;

interface Channel {
  readonly queue: Pick<Queue, 'addBulk' | 'close'>;
  readonly worker: Pick<Worker, 'getNextJob' | 'close'>;
}

const options = {
  lockDuration: LOCK_MS,
  stalledInterval: 1000,
  // The store decides what becomes of a run whose workers keep dying.
  maxStalledCount: 2 ** 31 - 1,
};

/**
 * BullMQ, with one of its queues for each route, all on one pool. Jobs are fetched by hand, because a worker's limit is
 * over all the routes that it serves.
 */
export class BullBroker implements Broker {
  private readonly channels = new Map<string, Channel>();

  private constructor(
    private readonly clock: Clock,
    private readonly backend: PostgresQueueBackend,
    private readonly report: (error: unknown) => void,
  ) {}

  static async open(engine: Engine, url: string): Promise<Broker> {
    const report = (error: unknown): void => logMessage(engine, 'warn', `job queue: ${messageOf(error)}`);
    const connection = { ...connectionConfig(url), password: undefined, max: 4, migrate: true };
    const backend = createPostgresBackend('reprise', { ...options, connection });
    backend.on('error', report);
    try {
      await backend.waitUntilReady();
    } catch (error) {
      await backend.close();
      throw new Failure(`cannot use the job queue at ${describeDatabase(url)}: ${messageOf(error)}`);
    }
    return new BullBroker(engine.clock, backend, report);
  }

  async add(dispatches: readonly Dispatch[]): Promise<void> {
    for (const route of new Set(dispatches.map((each) => each.route))) {
      const jobs = dispatches
        .filter((each) => each.route === route)
        .map(({ key, job }) => ({ name: key, data: {}, opts: { jobId: job, removeOnComplete: true } }));
      await this.channel(route).queue.addBulk(jobs);
    }
  }

  async next(route: string): Promise<HeldJob | undefined> {
    const token = randomUUID();
    const job: Job | undefined = await this.channel(route).worker.getNextJob(token, { block: false });
    if (!job?.id) return undefined;
    // Whatever fails from here on leaves the lock to lapse, and the job to be delivered again.
    const stopRenewing = every(this.clock, RENEW_MS, () => job.extendLock(token, LOCK_MS).catch(() => {}));
    const release = async (moving: Promise<unknown>): Promise<void> => {
      stopRenewing();
      await moving.catch(() => {});
    };
    return {
      key: job.name,
      job: job.id,
      finish: (): Promise<void> => release(job.moveToCompleted(null, token, false)),
      putBack: (delayMs): Promise<void> => release(job.moveToDelayed(this.clock.now() + delayMs, token)),
    };
  }

  async keepOnly(routes: readonly string[]): Promise<void> {
    for (const [route, { queue, worker }] of this.channels) {
      if (routes.includes(route)) continue;
      this.channels.delete(route);
      await Promise.all([queue.close(), worker.close(true)]);
    }
  }

  async close(): Promise<void> {
    await this.keepOnly([]);
    await this.backend.close();
  }

  private channel(route: string): Channel {
    const known = this.channels.get(route);
    if (known) return known;
    const name = `runs-${hashOf(route).slice(0, 24)}`;
    const shared = (): PostgresQueueBackend => this.backend.forQueue(name) as PostgresQueueBackend;
    const queue = new Queue(name, { connection: {}, skipMetasUpdate: true }, shared).on('error', this.report);
    const worker = new Worker(name, null, { ...options, connection: {} }, shared).on('error', this.report);
    worker.startStalledCheckTimer().catch(this.report);
    this.channels.set(route, { queue, worker });
    return { queue, worker };
  }
}
