import type { AgentState } from '../agent/state.ts';
import type { Json } from '../values/json.ts';
import type { Budget, Workflow } from '../workflow/workflow.ts';
import type { Actor, Phase, RunOrigin, Trigger, Verdict } from './events.ts';
import type { Queued, Trace } from './lanes.ts';
import type { Ledger } from './ledger.ts';
import type { Graph, StepNode } from './node.ts';
import type { Inheritance, Labels } from './placement.ts';
import type { SharedTree } from './shared-trees.ts';
import type { RestingStatus, RunStatus } from './status.ts';

/** I/O that the journal has asked for and has no result of yet. */
export interface Operation {
  readonly number: number;
  readonly kind: 'preconditions' | 'attempt' | 'check' | 'round';
  /** Absent for the preconditions of the run. */
  readonly node?: StepNode;
  readonly startedAt: number;
  /** The keepers that may have launched something for it: that of each owner since it opened. */
  readonly keepers: string[];
  /** An earlier owner had it open on another machine, whose spools this one cannot read. */
  wasElsewhere?: boolean;
  /** It must be ended early. The result of a discarded operation is ignored, because its step has been reset. */
  cancelled?: 'stopped' | 'timed-out' | 'discarded';
  /** The last of its launches whose usage is in the ledger. */
  meteredLaunches?: number;
}

/** Why no further step may start. */
export interface Halt {
  readonly cause: 'stopped' | 'timed-out' | 'rejected' | 'over-budget';
  readonly at: number;
  readonly signal?: string;
  /** The step that the budget refused, and what it is told. */
  readonly refused?: { readonly node: string; readonly error: string };
}

export interface Conclusion {
  readonly status: RestingStatus;
  readonly error?: string;
}

/** One stretch of a run between being claimed and coming to rest. */
export interface RunAttempt {
  readonly id: string;
  readonly startedAt: number;
  /** That of each owner so far; the last is the present one. */
  readonly keepers: string[];
  home?: string;
  filesystem?: string;
  worker?: string;
  phase: Phase;
  preconditions?: { readonly verdict: Verdict; readonly error?: string };
  conclusion?: Conclusion;
}

export interface RefusedDecision {
  readonly node: string;
  readonly actor: Actor;
  readonly reason: string;
  readonly at: number;
}

/** The fold of a run's journal. Only `apply` changes it. */
export interface RunState {
  readonly workflow: Workflow;
  readonly origin: RunOrigin;
  readonly createdAt: number;
  /** The number of events folded. */
  position: number;
  status: RunStatus;
  error?: string;
  trigger: Trigger;
  queuedAt?: number;
  /** Why a queued run could not start. */
  held?: string;
  /** It is queued only to reach another machine. */
  skipsLimit?: boolean;
  selector?: Labels;
  /** Where it has left files. */
  filesystem?: string;
  /** Where its children have, by lane, with the latest last. */
  traces?: Map<string, Trace>;
  /** The latest that each lane has queued, of those with a `working_dir`. */
  queuedRuns?: Map<string, Queued>;
  /** By `treeKey`. */
  sharedTrees?: Map<string, SharedTree>;
  /** Of a child that has been handed to a worker. */
  inheritance?: Inheritance;
  startedAt?: number;
  endedAt?: number;
  attempt?: RunAttempt;
  /** The time spent in earlier attempts that counts towards the run's timeout. */
  spentMs: number;
  halt?: Halt;
  /** The workflow's, or what a retry has raised it to. */
  budget?: Budget;
  readonly ledger: Ledger;
  /** How much of the root `retry_policy` has been spent. */
  autoRetryCount: number;
  retryLapsed?: boolean;
  endedWithParent?: boolean;
  stoppedByParent?: boolean;
  readonly steps: Graph;
  handlers: Graph;
  /** Every node of `steps`, `handlers` and the loops, by id. */
  readonly nodes: Map<string, StepNode>;
  /** After a retry of single steps, the only ones that may start. */
  selection?: ReadonlySet<StepNode>;
  readonly operations: Map<number, Operation>;
  operationCount: number;
  discardedOperations: number;
  lastLaunchAt?: number;
  /** What each attempt so far has asked to have kept, such as a chat's messages. */
  readonly memories: Json[];
  /** In an agent DAG: the conversation, the goals and the timeline. */
  readonly agent?: AgentState;
  readonly refusals: RefusedDecision[];
  /** Whether any step has published a variable; until then, no step needs to look for them. */
  hasVariables: boolean;
  hasChildren: boolean;
  /** The id of the latest child for each call. */
  readonly childInSlot: Map<string, string>;
  /** Rises with every reset, after which whatever was derived from finished steps is stale. */
  resets: number;
  /** How many rounds have opened, over all tasks and gates. */
  roundCount: number;

  // These sets are what lets `next` look only at the nodes that an event touched.
  /** Top-level steps that may start as soon as there is a slot, in the order in which they became so. */
  readonly ready: Set<StepNode>;
  /** Nodes that need a decision now. */
  readonly due: Set<StepNode>;
  readonly paused: Set<StepNode>;
  readonly waiting: Set<StepNode>;
}

export const DIRECTOR = '__agent__';

/** Whether a model chooses the steps: in an agent DAG, unless the run was started for some of its actions only. */
export function isDirected({ workflow, origin }: RunState): boolean {
  return workflow.type === 'agent' && (origin.only?.includes(DIRECTOR) ?? true);
}

export function nodeOf(state: RunState, id: string): StepNode {
  const node = state.nodes.get(id);
  if (!node) throw new Error(`the journal names step "${id}", which its workflow lacks`);
  return node;
}

export function agentOf(state: RunState): AgentState {
  if (!state.agent) throw new Error('the journal speaks of a model, but its workflow is no agent DAG');
  return state.agent;
}
