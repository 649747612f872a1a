import type { ExecutionContext } from '../../actions/action.ts';
import type { AttemptResult, BoundTree, RemoteDrift } from '../../run/events.ts';
import type { Labels } from '../../run/placement.ts';
import type { SharedTree } from '../../run/shared-trees.ts';
import type { Conflicted } from '../../run/workspace.ts';
import type { SuppliedParams } from '../../workflow/params/param-set.ts';
import type { Step } from '../../workflow/step.ts';
import type { Streams } from './streams.ts';
import type { Work } from './work.ts';

export interface StepAttempt {
  readonly work: Work;
  readonly step: Step;
  readonly context: ExecutionContext;
  readonly streams: Streams;
  /** Aborts on the step's timeout as well as when the operation is cancelled. */
  readonly signal: AbortSignal;
  readonly deadline: number;
  /** Where coding agents have worked during the attempt. */
  readonly agentDirs: Set<string>;
  /** Why the work that a child's agent left in the workspace may not land unreviewed. */
  unfinishedWork?: string;
  hasChildChecks?: boolean;
  readonly sharedTrees: SharedTree[];
  /** The working directories of its child runs. */
  readonly workingDirs: Set<string>;
  /** By checkout, what a person approved in the child run that ended last. */
  readonly approvedTrees: Map<string, { readonly tree: BoundTree; readonly at: number }>;
  /** A checkout that it, or a child run, found to differ from what a person approved. */
  foundDrift?: RemoteDrift;
  /** Why its work could not land, for the agent. */
  feedback?: string;
  conflicted?: Conflicted;
  /** How it ends, if its pull request decides that. */
  ending?: Partial<Pick<AttemptResult, 'outcome' | 'exitCode' | 'error' | 'awaited' | 'given' | 'isRejected'>>;
}

export interface ChildCall {
  readonly workflow: string;
  readonly params: SuppliedParams;
  readonly variables?: Readonly<Record<string, string>>;
  /** Tells apart calls of one step that are otherwise alike. */
  readonly call?: string;
  /** The step's `worker_selector`, on a store that has workers. */
  readonly selector?: Labels | 'local';
  /** The item of `parallel` that it is for. */
  readonly item?: string;
  /** What `dag.enqueue` says of the run, if anything. */
  readonly about?: { readonly title?: string; readonly item?: string; readonly after?: string };
}
