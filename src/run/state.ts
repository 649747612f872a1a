import type { AgentState } from '../director/state.ts';
import type { Json } from '../values/json.ts';
import type { Budget, Workflow } from '../workflow/workflow.ts';
import type { Binding } from './binding.ts';
import type { Child, Children } from './children.ts';
import type { Actor, Phase, RunOrigin, Trigger, Verdict } from './events.ts';
import type { EnqueuedRun, FileLocation } from './file-locations.ts';
import type { Ledger } from './ledger.ts';
import type { Message, OpenInbox } from './messages.ts';
import type { Graph, StepNode } from './node.ts';
import type { Inheritance, Labels } from './placement.ts';
import type { SharedTree } from './shared-trees.ts';
import type { RestingStatus, RunStatus } from './status.ts';
import type { Trace } from './trace/context.ts';
import type { UnavailableAgent } from './unavailable-agent.ts';
import type { Workspace, WorkspacePurpose } from './workspace.ts';

/** I/O that the journal has asked for and has no result of yet. */
export interface Operation {
  readonly number: number;
  readonly kind:
    | 'preconditions'
    | 'attempt'
    | 'check'
    | 'round'
    | 'drift-check'
    | 'snapshot'
    | 'workspace'
    | 'drive'
    | 'stop';
  /** Absent for what concerns the whole run, or a child. */
  readonly node?: StepNode;
  /** The child to drive or stop, and the signal to stop it with. */
  readonly child?: Child;
  readonly signal?: string;
  /** The nodes whose approvals a snapshot is for. */
  readonly approvals?: readonly string[];
  readonly purpose?: WorkspacePurpose;
  readonly startedAt: number;
  /** The keepers that may have launched a command for it: one for each owner of the run since it opened. */
  readonly keepers: string[];
  /** An earlier owner had it open on another machine, whose spools this one cannot read. */
  wasElsewhere?: boolean;
  /** It must be ended early. The result of a discarded operation is ignored, because its step has been reset. */
  cancelled?: 'stopped' | 'timed-out' | 'discarded';
  /** The time that its attempt waits for. */
  wait?: { readonly until: number; readonly isOver: boolean };
  childrenTimedOut?: boolean;
  /** The run was parked while it waited, so it is being performed again although nothing crashed. */
  wasParked?: boolean;
  /** The last of its launches whose usage is in the ledger. */
  meteredLaunches?: number;
  /** The coding agents that it did not launch, because of their logins' limits. */
  skippedAgents?: readonly UnavailableAgent[];
  /** One for each launch of its coding agent. */
  inboxes?: readonly OpenInbox[];
}

/** Why no further step may start. */
export interface Halt {
  readonly cause: 'stopped' | 'timed-out' | 'rejected' | 'over-budget';
  readonly at: number;
  readonly signal?: string;
  /** The position in the journal of the latest stop that cut the handlers short. */
  readonly repeatedAt?: number;
  /** The step that the budget refused, and what it is told. */
  readonly refused?: { readonly node: string; readonly error: string };
}

export interface Conclusion {
  readonly status: Exclude<RestingStatus, 'queued'>;
  readonly error?: string;
}

/** One stretch of a run between being claimed and coming to rest. */
export interface RunAttempt {
  readonly id: string;
  readonly startedAt: number;
  /** The keeper of each process that has owned the attempt. The last is the current one. */
  readonly keepers: string[];
  home?: string;
  filesystem?: string;
  worker?: string;
  phase: Phase;
  preconditions?: { readonly verdict: Verdict; readonly error?: string };
  /** That of its latest `workspace` operation, or `open` if a step has worked since. */
  workspacePurpose?: WorkspacePurpose;
  /** Why the workspace could not be opened. */
  workspaceError?: string;
  /** How often its set-up was interrupted. */
  workspaceInterruptions?: number;
  conclusion?: Conclusion;
}

interface RefusedDecision {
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
  /** The run is queued only to reach another machine, so its queue's limit does not apply. */
  skipsLimit?: boolean;
  /** The labels that its worker must have. Absent if the run is not for a worker. */
  selector?: Labels;
  /** The filesystem on which the run has left files. */
  filesystem?: string;
  /** Where its descendants have left files, by call path, oldest first. */
  fileLocations?: Map<string, FileLocation>;
  /** The latest run with a `working_dir` that each call has enqueued, by call path. */
  queuedRuns?: Map<string, EnqueuedRun>;
  /** By `treeKey`. */
  sharedTrees?: Map<string, SharedTree>;
  /** Present on a child that has been handed to a worker. */
  inheritance?: Inheritance;
  startedAt?: number;
  endedAt?: number;
  attempt?: RunAttempt;
  trace?: Trace;
  /** The time spent in earlier attempts that counts towards the run's timeout. */
  spentMs: number;
  halt?: Halt;
  /** The workflow's budget, or what a retry has raised it to. */
  budget?: Budget;
  readonly ledger: Ledger;
  /** How many retries the root `retry_policy` has made. */
  autoRetryCount: number;
  /** How often someone has retried the run after it had ended. */
  manualRetries?: number;
  retryLapsed?: boolean;
  /** The next attempt begins with the run's preconditions and `init`. */
  needsSetUp: boolean;
  endedWithParent?: boolean;
  /** The operation of its parent that stopped it last. Journals of 0.1.0 do not say which. */
  parentStop?: number | 'any';
  /** It is running, but no process has it. `position` is that of the `run.parked` event. */
  parked?: { readonly position: number; readonly until?: number };
  readonly steps: Graph;
  handlers: Graph;
  /** The latest call of each handler, in whichever attempt of the run, by name. It has the attempts of all its calls. */
  readonly lastHandlerCalls: Map<string, StepNode>;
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
  /** What people have told its coding agents, oldest first. */
  messages?: Message[];
  workspace?: Workspace;
  /** How often work that could not land has gone back, since a person last retried the run. */
  returns: number;
  /** The approvals that are bound to a change, by their node. */
  readonly bindings: Map<StepNode, Binding>;
  /** The working directories that have been seen to exist, each with the filesystem that had it. */
  readonly workingDirs: Map<string, string | undefined>;
  /** Whether any step has published a variable; until then, no step needs to look for them. */
  hasVariables: boolean;
  readonly children: Children;
  /** The keys of the runs below it in which a person has decided something. */
  readonly decidedRuns: Set<string>;
  /** Rises with every reset, after which whatever was derived from finished steps is stale. */
  resets: number;
  /** How many rounds have opened, over all tasks and gates. */
  roundCount: number;

  // These sets are what lets `next` look only at the nodes that an event touched.
  /** Top-level steps that may start as soon as `max_active_steps` allows, in the order in which they became ready. */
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

/** Returns the operation's number. */
export function openOperation(state: RunState, operation: Omit<Operation, 'number' | 'keepers'>): number {
  if (!state.attempt) throw new Error('work began on a run that nobody has claimed');
  state.operationCount += 1;
  const number = state.operationCount;
  state.operations.set(number, { ...operation, number, keepers: state.attempt.keepers.slice(-1) });
  return number;
}

export function closeOperation(state: RunState, number: number): Operation {
  const operation = state.operations.get(number);
  if (!operation) throw new Error(`operation ${number} ended twice`);
  state.operations.delete(number);
  return operation;
}

export function agentOf(state: RunState): AgentState {
  if (!state.agent) throw new Error('the journal speaks of a model, but its workflow is no agent DAG');
  return state.agent;
}
