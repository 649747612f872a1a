import type { ModelChain } from '../../models/model-chain.ts';
import type { Clock } from '../../process/clock.ts';
import type { Files } from '../../process/files.ts';
import type { ProcessId } from '../../process/identity.ts';
import type { Launcher } from '../../process/launcher.ts';
import type { ProcessTable } from '../../process/process-table.ts';
import type { Store } from '../../store/store.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import type * as Checkouts from '../../workspace/private/private-checkouts.ts';
import type * as Workspace from '../../workspace/workspace.ts';
import type { Driver } from '../driver/driver.ts';
import type { Host, Observer, Program } from '../host/host.ts';
import type { Journal } from '../journal/journal.ts';
import type { Cluster } from './cluster.ts';
import type { Notifier } from './notifier.ts';
import type { Script } from './script.ts';

export type PrivateCheckouts = typeof Checkouts;

export interface TracedRun {
  readonly key: string;
  readonly traceId: string;
  readonly resource: JsonObject;
  /** To mask in the report of a failed export. */
  readonly secrets: readonly (readonly [name: string, value: string])[];
}

export interface TraceOrder {
  /** The `OTEL_*` variables that say where its spans go. */
  readonly collector: Variables;
  readonly run: TracedRun;
}

export interface TraceExporters {
  /** Has the run's spans exported as they end. Returns the function to call when it has come to rest. */
  follow(order: TraceOrder): () => void;
  close(): Promise<void>;
}

/** Everything that a process needs to drive runs. `services/engine/open-engine.ts` puts it together. */
export interface Engine {
  readonly host: Host;
  readonly program: Program;
  readonly store: Store;
  readonly clock: Clock;
  readonly files: Files;
  readonly processes: ProcessTable;
  readonly launcher: Launcher;
  readonly observer: Observer;
  readonly id: ProcessId;
  readonly startedAt: number;
  /** The runs that this process is driving, by key. */
  readonly drivers: Map<string, Driver>;
  readonly notifier: Notifier;
  /** Present on a store that several machines share. */
  readonly cluster?: Cluster;
  /** Present under `reprise test`. */
  readonly script?: Script;
  /** These are loaded on first use, since most runs need none. */
  workspace(): Promise<typeof Workspace>;
  privateCheckouts(): Promise<PrivateCheckouts>;
  openModels(...chain: ConstructorParameters<typeof ModelChain>): Promise<Pick<ModelChain, 'complete'>>;
  openTraceExporters(): Promise<TraceExporters>;
  /** Present once they have been opened. */
  traceExporters?: TraceExporters;
  /** Starts a process that outlives this one and calls `carryOn` for the run. */
  startCarryOn(key: string): Promise<void>;
  /** Starts a process for each queued run that starts itself, and whose turn has come. */
  startNext?(): Promise<void>;
  /** Called after each change to a run that this process drives. */
  onChange?(journal: Journal): void;
  /** Called when this process has finished driving a run. */
  onRest?(journal: Journal): Promise<void>;
}
