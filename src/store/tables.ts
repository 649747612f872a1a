import type { Kysely } from 'kysely';
import type { RunStatus } from '../run/status.ts';
import type { CredentialsTable } from './credentials.ts';
import type { DigestsTable } from './digests.ts';
import type { FileTables } from './files.ts';
import type { SettingKind } from './notification-settings.ts';
import type { RunWordsTable } from './run-words.ts';
import type { ScheduleTables } from './schedules.ts';
import type { SpendingTable } from './spending.ts';
import type { TraceExportsTable } from './trace-exports.ts';

export interface RunsTable {
  key: string;
  name: string;
  id: string;
  parent_key: string | null;
  root_key: string;
  definition: string;
  project: string;
  /** The queue's key. */
  queue: string;
  labels: string;
  created_at: number;
  seq: number;
  epoch: number;
  owner: string | null;
  /** 1 once the run has been indexed in `run_words`. */
  is_indexed: number;
  /** The key of the item that it is for. See `run/item.ts`. */
  item: string | null;
  /** The key of the run that it comes after, until that one has succeeded. */
  awaits: string | null;
  /** JSON. The columns after it repeat the parts that queries select by. */
  summary: string;
  status: RunStatus;
  queued_at: number | null;
  waiting_since: number | null;
  due_at: number | null;
  finished_at: number | null;
}

export interface KeyValuesTable {
  scope: string;
  namespace: string;
  key: string;
  value: string;
  version: number;
  created_at: number;
  updated_at: number;
}

export interface Tables extends FileTables, ScheduleTables {
  store_version: { version: number };
  runs: RunsTable;
  run_words: RunWordsTable;
  done_items: { item: string; name: string; id: string; status: RunStatus };
  events: { run_key: string; seq: number; body: string };
  definitions: { hash: string; body: string };
  pinned_variables: { run_key: string; body: string };
  key_values: KeyValuesTable;
  outbox: { id: string; at: number; body: string };
  deliveries: {
    channel: string;
    id: string;
    at: number;
    failures: number;
    due_at: number;
    owner: string | null;
    body: string;
  };
  channel_health: {
    channel: string;
    failures: number;
    error: string | null;
    failed_at: number | null;
    delivered_at: number | null;
  };
  couriers: { process: string };
  notification_settings: { kind: SettingKind; id: string; events: string; body: string };
  webhooks: { workflow: string; body: string; last_used_at: number | null };
  credentials: CredentialsTable;
  processes: { id: string; home: string; details: string; lease_until: number };
  dispatches: {
    run_key: string;
    job: string;
    route: string;
    queue: string;
    queued_at: number;
    due_at: number | null;
    is_relayed: number;
  };
  deletions: { at: number; run_key: string; name: string; id: string; places: string };
  spending: SpendingTable;
  digests: DigestsTable;
  trace_exports: TraceExportsTable;
  schedulers: { process: string };
}

export type Database = Kysely<Tables>;

export type SqlDialect = 'sqlite' | 'postgres';
