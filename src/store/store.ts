import type { RunRef } from '../run/events.ts';
import type { RunStatus } from '../run/status.ts';
import type { RunSummary } from '../run/views/summary.ts';
import type { CredentialStore } from './credentials.ts';
import type { DigestEntry, DigestStore } from './digests.ts';
import type { Dispatch, Dispatches } from './dispatches.ts';
import type { FileStore } from './files.ts';
import type { ItemClaim } from './items.ts';
import type { KeyValueStore } from './key-values.ts';
import type { NotificationSettings } from './notification-settings.ts';
import type { Outbox, OutboxEntry } from './outbox.ts';
import type { Roots } from './places.ts';
import type { Processes } from './processes.ts';
import type { WorkflowId } from './projects.ts';
import type { RunTimes } from './run-times.ts';
import type { ScheduleStore, SlotClaim } from './schedules.ts';
import type { SpendingEntry, SpendingStore } from './spending.ts';
import type { TraceExports } from './trace-exports.ts';
import type { WebhookStore } from './webhooks.ts';

export interface RunIdentity extends RunRef {
  readonly parentKey?: string;
  /** Its own key, for a run that has no parent. */
  readonly rootKey: string;
  readonly definition: string;
  /** See `WorkflowId`. */
  readonly project: string;
  readonly queue: string;
  /** What its queue's limit is counted by, and what the store's queries of a queue take. See `run/queue-key.ts`. */
  readonly queueKey: string;
  readonly labels: readonly string[];
  readonly createdAt: number;
}

export interface RunRow extends RunIdentity, RunSummary {
  /** The number of events in its journal. */
  readonly seq: number;
  /** Rises with each claim. */
  readonly epoch: number;
  /** The process that claimed it last. */
  readonly owner?: string;
  /** The run that it comes after has not succeeded yet. */
  readonly isBlocked?: boolean;
  /** Whether it is running and its owner has died. Only `Store`'s own lookups and lists set this. */
  readonly isOrphaned?: boolean;
}

export interface Claim {
  readonly owner: string;
  /** Refuses the claim while this many runs of the queue are running, those of `ignoredOwners` aside. */
  readonly queue?: { readonly name: string; readonly limit: number; readonly ignoredOwners: readonly string[] };
}

/** Events for one run, and what must change with them. */
export interface RunChange {
  readonly key: string;
  /** The length that the journal must have. */
  readonly expectedSeq: number;
  /** Set by an owner, whose writes are refused once another has claimed the run. */
  readonly expectedEpoch?: number;
  /** JSON texts. */
  readonly events: readonly string[];
  /** Absent when it has not changed. */
  readonly summary?: RunSummary;
  readonly create?: { readonly identity: RunIdentity; readonly definitionText: string; readonly itemKey?: string };
  readonly claim?: Claim;
  readonly item?: ItemClaim;
  /** Refuses a new run while its workflow has one that is running; with `queued`, also one that is queued. */
  readonly unless?: 'running' | 'queued';
  /** The slots of a schedule for which the run is made or stopped. */
  readonly slots?: SlotClaim;
  /** The run's pinned variables; `null` drops them. */
  readonly pinned?: string | null;
  readonly spending?: readonly SpendingEntry[];
  /** Replaces the run's digest. */
  readonly digest?: DigestEntry;
  readonly outbox?: readonly OutboxEntry[];
  /** The run needs a worker from now on; with `null`, no longer. */
  readonly dispatch?: Dispatch | null;
}

/** A commit that was rejected, with none of its changes made. */
export class Conflict extends Error {
  constructor(
    readonly key: string,
    readonly reason: 'changed' | 'exists' | 'queue-full' | 'already-running' | 'already-queued',
  ) {
    super(`run ${key}: ${reason}`);
  }
}

export interface RunFilter {
  readonly name?: string;
  readonly project?: string;
  readonly statuses?: readonly RunStatus[];
  readonly idContains?: string;
  /** Each must begin one of the run's words: see `termsOf`. Children have none. */
  readonly terms?: readonly string[];
  /** Bounds on the time of creation: the first inclusive, the second not. */
  readonly from?: number;
  readonly to?: number;
  /** Lists this run's children. Without it, only runs that have no parent are listed. */
  readonly parentKey?: string;
  /** The last row of the page before. */
  readonly after?: Pick<RunRow, 'createdAt' | 'key'>;
  readonly isOldestFirst?: boolean;
  readonly limit?: number;
}

export interface CommitEvent {
  /** The new length of each journal that grew, by its run's key. */
  readonly runs: ReadonlyMap<string, number>;
  /** Whether only steps progressed, so that no list, queue or outbox has changed. */
  readonly isRoutine: boolean;
  readonly isForeign: boolean;
}

/** Each call is one transaction, on disk before it returns. */
export interface Store {
  commit(changes: readonly RunChange[]): Promise<void>;
  events(key: string, afterSeq: number, throughSeq?: number): Promise<string[]>;
  run(key: string): Promise<RunRow | undefined>;
  findRun(name: string, id: string): Promise<RunRow | undefined>;
  /** The workflows that have a run, with this id if one is given, and whose names start so. */
  namesStartingWith(prefix: string, id?: string): Promise<WorkflowId[]>;
  findDescendant(rootKey: string, id: string): Promise<RunRow | undefined>;
  /** Newest first, unless the filter says otherwise. */
  listRuns(filter: RunFilter): Promise<RunRow[]>;
  /** The runs, children too, that have an open task; the one that has waited longest first. */
  listAwaitingDecision(): Promise<RunRow[]>;
  /** The keys of the queues that hold a run, and the runs at the head of one. Blocked runs are left out. */
  busyQueues(): Promise<string[]>;
  listQueued(queue: string, limit: number, only?: 'local'): Promise<RunRow[]>;
  /** The runs that need or have a worker, children too; the one that was queued first comes first. */
  listDispatched(filter: { status?: RunStatus; routes?: readonly string[]; limit?: number }): Promise<RunRow[]>;
  /** Removes a run and its descendants, unless its journal has grown. Returns the keys that went. */
  deleteRun(key: string, expectedSeq: number): Promise<string[]>;
  definition(hash: string): Promise<string | undefined>;
  pinned(key: string): Promise<string | undefined>;
  readonly credentials: CredentialStore;
  readonly digests: DigestStore;
  readonly traceExports: TraceExports;
  readonly dispatches: Dispatches;
  readonly keyValues: KeyValueStore;
  readonly outbox: Outbox;
  readonly notificationSettings: NotificationSettings;
  readonly webhooks: WebhookStore;
  readonly runTimes: RunTimes;
  readonly schedules: ScheduleStore;
  readonly spending: SpendingStore;
  /** The processes that have registered to serve the queues. Some may have died since. */
  schedulers(): Promise<string[]>;
  addScheduler(process: string): Promise<void>;
  removeScheduler(process: string): Promise<void>;
  readonly processes: Processes;
  readonly roots: Roots;
  /** Absent from a store that only one machine can use. */
  readonly files?: FileStore;
  /** Calls `listener` after each commit. With no argument, another process may have changed anything. */
  watch(listener: (commit?: CommitEvent) => void): () => void;
  close(): Promise<void>;
}
