import { writeChange } from './commit.ts';
import type { CredentialStore } from './credentials.ts';
import type { KeyValueStore } from './key-values.ts';
import { type NotificationSettings, sqlNotificationSettings } from './notification-settings.ts';
import type { Outbox } from './outbox.ts';
import { deleteRunTree, filtered, selectRuns } from './run-queries.ts';
import { type RunTimes, sqlRunTimes } from './run-times.ts';
import type { ScheduleStore } from './schedules.ts';
import { sqlCredentials } from './sql-credentials.ts';
import { sqlKeyValues } from './sql-key-values.ts';
import { sqlOutbox } from './sql-outbox.ts';
import { sqlSchedules } from './sql-schedules.ts';
import type { RunChange, RunFilter, RunRow, Store } from './store.ts';
import type { Database } from './tables.ts';
import { sqlWebhooks, type WebhookStore } from './webhooks.ts';
import { writeOutbox } from './write-outbox.ts';

/** Starts calling back whenever another process has committed, and returns how to stop. */
export type ForeignCommits = (listener: () => void) => () => void;

/** The store over any database that Kysely speaks to. */
export class SqlStore implements Store {
  readonly credentials: CredentialStore;
  readonly keyValues: KeyValueStore;
  readonly outbox: Outbox;
  readonly notificationSettings: NotificationSettings;
  readonly webhooks: WebhookStore;
  readonly runTimes: RunTimes;
  readonly schedules: ScheduleStore;
  private readonly listeners = new Set<(keys?: readonly string[]) => void>();
  private stopWatching?: () => void;

  constructor(
    private readonly db: Database,
    private readonly foreignCommits: ForeignCommits,
  ) {
    this.credentials = sqlCredentials(db);
    this.keyValues = sqlKeyValues(db);
    this.outbox = sqlOutbox(db);
    this.notificationSettings = sqlNotificationSettings(db);
    this.webhooks = sqlWebhooks(db);
    this.runTimes = sqlRunTimes(db);
    this.schedules = sqlSchedules(db);
  }

  async commit(changes: readonly RunChange[]): Promise<void> {
    const entries = changes.flatMap((change) => change.outbox ?? []);
    const hasPosted = await this.db.transaction().execute(async (transaction) => {
      for (const change of changes) await writeChange(transaction, change);
      return writeOutbox(transaction, entries, this.outbox.sender);
    });
    if (hasPosted) this.outbox.sender?.posted();
    this.notify(changes.map((change) => change.key));
  }

  async events(key: string, afterSeq: number, throughSeq = 2 ** 31 - 1): Promise<string[]> {
    const query = this.db.selectFrom('events').select('body').where('run_key', '=', key).where('seq', '>', afterSeq);
    return (await query.where('seq', '<=', throughSeq).orderBy('seq').execute()).map((row) => row.body);
  }

  async run(key: string): Promise<RunRow | undefined> {
    return (await selectRuns(this.db, (runs) => runs.where('key', '=', key)))[0];
  }

  async findRun(name: string, id: string): Promise<RunRow | undefined> {
    return (await selectRuns(this.db, (runs) => runs.where('name', '=', name).where('id', '=', id)))[0];
  }

  async findDescendant(rootKey: string, id: string): Promise<RunRow | undefined> {
    const rows = await selectRuns(this.db, (runs) => runs.where('root_key', '=', rootKey).where('id', '=', id));
    return rows.find((row) => row.parentKey);
  }

  listRuns(filter: RunFilter): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) => filtered(runs, filter));
  }

  listAwaitingDecision(): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) => runs.where('waiting_since', 'is not', null).orderBy('waiting_since'));
  }

  async busyQueues(): Promise<string[]> {
    const rows = await this.db.selectFrom('runs').select('queue').distinct().where('status', '=', 'queued').execute();
    return rows.map((row) => row.queue);
  }

  listQueued(queue: string, limit: number): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) =>
      runs.where('status', '=', 'queued').where('queue', '=', queue).orderBy('queued_at').orderBy('key').limit(limit),
    );
  }

  deleteRun(key: string, expectedSeq: number): Promise<string[]> {
    return this.db.transaction().execute((transaction) => deleteRunTree(transaction, key, expectedSeq));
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

  watch(listener: (keys?: readonly string[]) => void): () => void {
    this.listeners.add(listener);
    this.stopWatching ??= this.foreignCommits(() => this.notify());
    return (): void => void this.listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.stopWatching?.();
    await this.db.destroy();
  }

  private notify(keys?: readonly string[]): void {
    for (const listener of this.listeners) listener(keys);
  }
}
