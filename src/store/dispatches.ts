import { type SelectQueryBuilder, sql } from 'kysely';
import type { Database, Tables } from './tables.ts';

/** The queue of a run that no queue limit applies to: a child, or a run that was handed over. */
export const NO_QUEUE = '';

/** Records that a run needs a worker. It is written, and deleted, in the commit that changes that. */
export interface Dispatch {
  readonly key: string;
  /** The id of the job that delivers it. A job with any other id is stale. */
  readonly job: string;
  readonly route: string;
  readonly queue: string;
  readonly queuedAt: number;
  /** Of a run that is parked until a time: it gets no job before that. */
  readonly dueAt?: number | null;
}

export type DispatchGroup = Pick<Dispatch, 'queue' | 'route'> & { readonly isRelayed: boolean };

export interface Dispatches {
  get(key: string): Promise<Dispatch | undefined>;
  /** Each distinct combination of queue, route and `isRelayed` that has a run. */
  groups(): Promise<DispatchGroup[]>;
  /** Those that are due and have no job yet, oldest first. */
  unrelayed(queue: string, routes: readonly string[], limit: number, now: number): Promise<Dispatch[]>;
  /** Counts the queue's running runs, plus those on these routes that have a job and have not started. */
  occupied(queue: string, routes: readonly string[]): Promise<number>;
  /** How many runs of these routes have been waiting in the queue since before a time. */
  countAhead(queue: string, routes: readonly string[], before: number): Promise<number>;
  markRelayed(dispatches: readonly Dispatch[]): Promise<void>;
  /** Moves a dispatch to another route, where it needs a new job. Does nothing if it has been replaced. */
  reroute(dispatch: Dispatch, route: string): Promise<void>;
}

/** Every worker runs this whenever a run starts or stops. It skips along the index, where `distinct` would scan it. */
const LINES = sql<Pick<Tables['dispatches'], 'queue' | 'route' | 'is_relayed'>>`
  with recursive lines as (
    select queue, route, is_relayed from dispatches
    where run_key = (select run_key from dispatches order by is_relayed, queue, route limit 1)
    union all
    select head.queue, head.route, head.is_relayed from lines join dispatches head on head.run_key = (
      select run_key from dispatches later
      where (later.is_relayed, later.queue, later.route) > (lines.is_relayed, lines.queue, lines.route)
      order by later.is_relayed, later.queue, later.route limit 1))
  select * from lines`;

export async function writeDispatch(db: Database, key: string, dispatch: Dispatch | null): Promise<void> {
  await db.deleteFrom('dispatches').where('run_key', '=', key).execute();
  if (!dispatch) return;
  const { job, route, queue, queuedAt, dueAt = null } = dispatch;
  const row = { run_key: key, job, route, queue, queued_at: queuedAt, due_at: dueAt, is_relayed: 0 };
  await db.insertInto('dispatches').values(row).execute();
}

/** `wake` tells other processes to look. */
export function sqlDispatches(db: Database, wake: () => Promise<void>): Dispatches {
  const whole = (): SelectQueryBuilder<Tables, 'dispatches', Dispatch> =>
    db
      .selectFrom('dispatches')
      .select(['run_key as key', 'job', 'route', 'queue', 'queued_at as queuedAt', 'due_at as dueAt']);
  const count = sql<number>`count(*)`.as('count');
  const queued = (
    queue: string,
    routes: readonly string[],
  ): SelectQueryBuilder<Tables, 'dispatches' | 'runs', { count: number }> =>
    db
      .selectFrom('dispatches')
      .innerJoin('runs', 'runs.key', 'dispatches.run_key')
      .select(count)
      .where('runs.status', '=', 'queued')
      .where('runs.awaits', 'is', null)
      .where('dispatches.queue', '=', queue)
      .where('route', 'in', routes);
  return {
    get: (key): Promise<Dispatch | undefined> => whole().where('run_key', '=', key).executeTakeFirst(),
    async groups(): Promise<DispatchGroup[]> {
      const { rows } = await LINES.execute(db);
      return rows.map(({ queue, route, is_relayed }) => ({ queue, route, isRelayed: is_relayed === 1 }));
    },
    async unrelayed(queue, routes, limit, now): Promise<Dispatch[]> {
      const line = whole()
        .where('is_relayed', '=', 0)
        .where('queue', '=', queue)
        .where(({ or, eb }) => or([eb('due_at', 'is', null), eb('due_at', '<=', now)]))
        .orderBy('queued_at')
        .orderBy('run_key');
      // A route at a time, so that the index gives the order.
      const heads = await Promise.all(routes.map((route) => line.where('route', '=', route).limit(limit).execute()));
      return heads
        .flat()
        .sort((a, b) => a.queuedAt - b.queuedAt || (a.key < b.key ? -1 : 1))
        .slice(0, limit);
    },
    async occupied(queue, routes): Promise<number> {
      const running = db.selectFrom('runs').select(count).where('status', '=', 'running').where('queue', '=', queue);
      const both = running.whereRef('root_key', '=', 'key').unionAll(queued(queue, routes).where('is_relayed', '=', 1));
      return (await both.execute()).reduce((sum, row) => sum + row.count, 0);
    },
    async countAhead(queue, routes, before): Promise<number> {
      return (await queued(queue, routes).where('dispatches.queued_at', '<', before).executeTakeFirstOrThrow()).count;
    },
    async markRelayed(dispatches): Promise<void> {
      const [keys, jobs] = [dispatches.map(({ key }) => key), dispatches.map(({ job }) => job)];
      const update = db.updateTable('dispatches').set({ is_relayed: 1 });
      await update.where('run_key', 'in', keys).where('job', 'in', jobs).execute();
      await wake();
    },
    async reroute({ key, job }, route): Promise<void> {
      const update = db.updateTable('dispatches').set({ job: `${job}r`, route, queue: NO_QUEUE, is_relayed: 0 });
      await update.where('run_key', '=', key).where('job', '=', job).execute();
    },
  };
}
