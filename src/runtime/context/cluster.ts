import type { DriveResult, Fact, Result } from '../../run/events.ts';
import type { Evidence } from '../../run/evidence.ts';
import type { Site } from '../../run/placement.ts';
import type { SharedTree } from '../../run/shared-trees.ts';
import type { Operation, RunState } from '../../run/state.ts';
import type { JsonObject } from '../../values/json.ts';
import type { EvidenceRequest } from '../../workspace/evidence/record-evidence.ts';
import type { Driver } from '../driver/driver.ts';
import type { PinStore } from '../environment/pinned.ts';
import type { Journal } from '../journal/journal.ts';
import type { RunLog } from '../journal/run-log.ts';
import type { CallingStep, OwnedRun } from './owned-run.ts';
import type { ChildCall, StepAttempt } from './step-attempt.ts';

/** All that the runtime knows of other machines. `cluster/join.ts` implements it. */
export interface Cluster {
  /** Decides which runs this process may take. */
  readonly site: Site & { readonly workerId?: string };
  readonly lease: Lease;
  readonly pins: PinStore;
  /** Prepares this machine to drive a run, before the claim. */
  openRun(journal: Journal, log: RunLog): SharedFiles;
  /** Facts that tie the run to this machine, to commit with the results of the operations that left files here. */
  bindings(run: OwnedRun): Fact[];
  /** Called after each commit of the run. */
  onCommit(run: OwnedRun): void;
  /** Throws if the step would work without files that it needs, or on a checkout that is not as approved. */
  beforeAttempt(attempt: StepAttempt): Promise<void>;
  /** Records the checkouts that the step may have changed, for a review on another machine. */
  afterAttempt(attempt: StepAttempt): Promise<void>;
  /** Records a round's evidence, including checkouts that children recorded on other machines. */
  gatherEvidence(run: OwnedRun, request: EvidenceRequest, trees: readonly SharedTree[]): Promise<Evidence>;
  /** Sends a new child or queued run to the machine that has the files it needs, by staging facts on it. */
  place(attempt: StepAttempt, call: ChildCall, run: Journal): Promise<void>;
  /** Records where a child that has come to rest has left files. */
  noteChild(attempt: StepAttempt, call: ChildCall, child: RunState): Promise<void>;
  /** Queues a child for a worker, unless one has it already. Returns nothing if the child has ended instead. */
  handOver(child: Journal, caller: CallingStep): Promise<DriveResult | undefined>;
  /** Present only on a worker. */
  readonly slots?: Slots;
}

/** A worker's `max_active_runs`. */
export interface Slots {
  /** The jobs being served, plus one that is being fetched. */
  taken: number;
  readonly hasRoom: boolean;
  /** Lets another run use the slot during a wait that cannot be parked. Resolves when the run has it back. */
  lendDuring(attempt: StepAttempt, wait: Promise<void>): Promise<void>;
}

/** While a process holds its lease, no other machine takes its runs. Its steps are ended before the lease is. */
export interface Lease {
  /** Processes with the same home can adopt each other's steps. */
  readonly home: string;
  readonly isHeld: boolean;
  /** When this process's steps must be gone, on the machine's steady clock. */
  readonly safeUntil: number;
  /** Publishes this process's details to the other machines. */
  describe(details: JsonObject): Promise<void>;
  /** Keeps `safeUntil` written in a file, for the keeper, until the returned function is called. */
  cover(path: string): () => void;
  close(hasLeftSteps: boolean): Promise<void>;
}

/** A run's logs, artifacts and evidence in the shared store. An operation's files are stored before its result is. */
export interface SharedFiles {
  /** This machine has artifacts that the store has not taken, so the run must come back to it. */
  readonly keepsArtifacts: boolean;
  /** Fetches what earlier owners wrote. No operation begins before this. */
  ready(driver: Driver, signal: AbortSignal): Promise<void>;
  /** Stores the operation's logs as they grow. */
  follow(operation: Operation): void;
  /** Stores what the operation wrote, and returns the result to commit. */
  settle(operation: Operation, result: Result, driver: Driver, signal: AbortSignal): Promise<Result>;
  /** Stores the workspace's new snapshots. Returns whether the store has taken them all. */
  storeSnapshots(driver: Driver, signal: AbortSignal): Promise<boolean>;
  /** Stores every file of a run that was made without being driven. */
  storeAll(): Promise<void>;
  close(hasRested: boolean): Promise<void>;
}
