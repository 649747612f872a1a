import { sql } from 'kysely';
import { writeChange } from './commit.ts';
import { CredentialStore } from './credentials.ts';
import { DigestStore } from './digests.ts';
import { type Dispatches, sqlDispatches } from './dispatches.ts';
import type { FileStore } from './files.ts';
import { type KeyValueStore, sqlKeyValues } from './key-values.ts';
import { NotificationSettings } from './notification-settings.ts';
import { Outbox, writeOutbox } from './outbox.ts';
import { directoryHere, type Roots } from './places.ts';
import type { Processes } from './processes.ts';
import type { WorkflowId } from './projects.ts';
import { deleteRunTree, filtered, selectRuns } from './run-queries.ts';
import { RunTimes } from './run-times.ts';
import { ScheduleStore } from './schedules.ts';
import { SpendingStore } from './spending.ts';
import type { CommitEvent, RunChange, RunFilter, RunRow, Store } from './store.ts';
import type { Database } from './tables.ts';
import { TraceExports } from './trace-exports.ts';
import { WebhookStore } from './webhooks.ts';

/** Subscribes to other processes' commits, and returns a function that unsubscribes. */
export type ForeignCommits = (listener: (commit?: CommitEvent) => void) => () => void;

/** Tells other processes of a commit, from inside its transaction. */
export type Announce = (db: Database, commit: CommitEvent) => Promise<void>;

interface Backend {
  readonly processes: Processes;
  readonly roots: Roots;
  readonly foreignCommits: ForeignCommits;
  readonly files?: FileStore;
  readonly announce?: Announce;
}

/** The store over any database that Kysely speaks to. */
export class SqlStore implements Store {
  readonly credentials: CredentialStore;
  readonly digests: DigestStore;
  readonly dispatches: Dispatches;
  readonly keyValues: KeyValueStore;
  readonly processes: Processes;
  readonly roots: Roots;
  readonly files?: FileStore;
  readonly outbox: Outbox;
  readonly notificationSettings: NotificationSettings;
  readonly webhooks: WebhookStore;
  readonly runTimes: RunTimes;
  readonly schedules: ScheduleStore;
  readonly spending: SpendingStore;
  readonly traceExports: TraceExports;
  private readonly listeners = new Set<(commit?: CommitEvent) => void>();
  private stopWatching?: () => void;

  constructor(
    private readonly db: Database,
    private readonly backend: Backend,
  ) {
    this.processes = backend.processes;
    this.roots = backend.roots;
    this.files = backend.files;
    this.credentials = new CredentialStore(db);
    this.digests = new DigestStore(db);
    this.dispatches = sqlDispatches(db, async () =>
      backend.announce?.(db, { runs: new Map(), isRoutine: false, isForeign: false }),
    );
    this.keyValues = sqlKeyValues(db);
    this.outbox = new Outbox(db);
    this.notificationSettings = new NotificationSettings(db);
    this.webhooks = new WebhookStore(db);
    this.runTimes = new RunTimes(db);
    this.schedules = new ScheduleStore(db);
    this.spending = new SpendingStore(db);
    this.traceExports = new TraceExports(db);
  }

  async commit(changes: readonly RunChange[]): Promise<void> {
    const entries = changes.flatMap((change) => change.outbox ?? []);
    const runs = new Map(changes.map(({ key, expectedSeq, events }) => [key, expectedSeq + events.length]));
    const isRoutine = entries.length === 0 && changes.every(({ summary, claim }) => !summary && !claim);
    const commit = { runs, isRoutine, isForeign: false };
    // Only a change that depends on rows other than its own run's needs the writer lock.
    const skipsWriterLock =
      changes.length === 1 &&
      changes.every(({ create, claim, slots, item }) => !create && !claim?.queue && !slots && !item);
    const begin = skipsWriterLock ? this.db.transaction().setIsolationLevel('read committed') : this.db.transaction();
    const hasPosted = await begin.execute(async (transaction) => {
      for (const change of changes) await writeChange(transaction, change);
      await this.backend.announce?.(transaction, commit);
      return writeOutbox(transaction, entries, this.outbox.sender);
    });
    if (hasPosted) this.outbox.sender?.posted();
    this.notify(commit);
  }

  async events(key: string, afterSeq: number, throughSeq = 2 ** 31 - 1): Promise<string[]> {
    const query = this.db.selectFrom('events').select('body').where('run_key', '=', key).where('seq', '>', afterSeq);
    return (await query.where('seq', '<=', throughSeq).orderBy('seq').execute()).map((row) => row.body);
  }

  async run(key: string): Promise<RunRow | undefined> {
    return (await this.select((runs) => runs.where('key', '=', key)))[0];
  }

  async findRun(name: string, id: string): Promise<RunRow | undefined> {
    return (await this.select((runs) => runs.where('name', '=', name).where('id', '=', id)))[0];
  }

  namesStartingWith(prefix: string, id?: string): Promise<WorkflowId[]> {
    // Not LIKE or a range, whose wildcards and order differ between databases.
    const startsSo = sql<boolean>`substr(name, 1, ${sql.lit(prefix.length)}) = ${prefix}`;
    const names = this.db.selectFrom('runs').select(['name', 'project']).distinct().where(startsSo).orderBy('name');
    return (id === undefined ? names : names.where('id', '=', id)).execute();
  }

  async findDescendant(rootKey: string, id: string): Promise<RunRow | undefined> {
    const rows = await this.select((runs) => runs.where('root_key', '=', rootKey).where('id', '=', id));
    return rows.find((row) => row.parentKey);
  }

  async listRuns(filter: RunFilter): Promise<RunRow[]> {
    if (!filter.terms?.length) return this.select((runs) => filtered(runs, filter));
    const { matching } = await import('./run-search.ts');
    return this.select(await matching(this.db, filter, filter.terms));
  }

  listAwaitingDecision(): Promise<RunRow[]> {
    return this.select((runs) => runs.where('waiting_since', 'is not', null).orderBy('waiting_since'));
  }

  async busyQueues(): Promise<string[]> {
    const queued = this.db.selectFrom('runs').select('queue').distinct().where('status', '=', 'queued');
    const rows = await queued.where('awaits', 'is', null).execute();
    return rows.map((row) => row.queue);
  }

  listQueued(queue: string, limit: number, only?: 'local'): Promise<RunRow[]> {
    return this.select((runs) => {
      const queued = runs.where('status', '=', 'queued').where('queue', '=', queue).whereRef('root_key', '=', 'key');
      const wanted = only ? queued.where('key', 'not in', this.db.selectFrom('dispatches').select('run_key')) : queued;
      return wanted.where('awaits', 'is', null).orderBy('queued_at').orderBy('key').limit(limit);
    });
  }

  listDispatched({ status, routes, limit = 2 ** 31 - 1 }: Parameters<Store['listDispatched']>[0]): Promise<RunRow[]> {
    const keys = this.db.selectFrom('dispatches').select('run_key');
    return this.select((runs) => {
      const dispatched = runs.where('key', 'in', routes ? keys.where('route', 'in', routes) : keys);
      return (status ? dispatched.where('status', '=', status) : dispatched).orderBy('queued_at').limit(limit);
    });
  }

  deleteRun(key: string, expectedSeq: number): Promise<string[]> {
    return this.db
      .transaction()
      .execute((transaction) => deleteRunTree(transaction, key, expectedSeq, this.files !== undefined));
  }

  async definition(hash: string): Promise<string | undefined> {
    return (await this.db.selectFrom('definitions').select('body').where('hash', '=', hash).executeTakeFirst())?.body;
  }

  async pinned(key: string): Promise<string | undefined> {
    const query = this.db.selectFrom('pinned_variables').select('body').where('run_key', '=', key);
    return (await query.executeTakeFirst())?.body;
  }

  async schedulers(): Promise<string[]> {
    return (await this.db.selectFrom('schedulers').selectAll().execute()).map((row) => row.process);
  }

  async addScheduler(process: string): Promise<void> {
    await this.db.insertInto('schedulers').values({ process }).execute();
  }

  async removeScheduler(process: string): Promise<void> {
    await this.db.deleteFrom('schedulers').where('process', '=', process).execute();
  }

  watch(listener: (commit?: CommitEvent) => void): () => void {
    this.listeners.add(listener);
    this.stopWatching ??= this.backend.foreignCommits((commit) => this.notify(commit));
    return (): void => void this.listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.stopWatching?.();
    await this.db.destroy();
  }

  private notify(commit?: CommitEvent): void {
    for (const listener of this.listeners) listener(commit);
  }

  private async selectHere(narrow: Parameters<typeof selectRuns>[1]): Promise<RunRow[]> {
    return (await selectRuns(this.db, narrow)).map((row) =>
      row.artifactsDir
        ? { ...row, artifactsDir: directoryHere(this.roots, row.key, 'artifacts', row.artifactsDir) }
        : row,
    );
  }

  private async select(narrow: Parameters<typeof selectRuns>[1]): Promise<RunRow[]> {
    const rows = await this.selectHere(narrow);
    const ownerOf = ({ status, isParked, owner = '' }: RunRow): string[] =>
      status === 'running' && !isParked ? [owner] : [];
    const owners = [...new Set(rows.flatMap(ownerOf))];
    const living = new Set(owners.length > 0 ? await this.processes.living(owners) : []);
    if (living.size === owners.length) return rows;
    // An owner may have finished its run and exited since the rows were read, so read them again.
    const isDead = (row: RunRow): boolean => ownerOf(row).some((owner) => !living.has(owner));
    const dead = new Set(rows.filter(isDead).map(({ owner }) => owner));
    return (await this.selectHere(narrow)).map((row) => ({
      ...row,
      isOrphaned: ownerOf(row).some((owner) => dead.has(owner)),
    }));
  }
}
