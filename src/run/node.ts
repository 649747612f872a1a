import type { Json, JsonObject } from '../values/json.ts';
import type { Published } from '../values/outputs/spec.ts';
import type { Step } from '../workflow/step.ts';
import type { Actor, AttemptResult, Choice, LoopEntry, Paces, RunRef, StepEnding, Verdict } from './events.ts';
import type { Evidence, FileChanges } from './evidence.ts';
import type { Feedback, PushBackEntry } from './feedback.ts';
import type { LogMark } from './log-paths.ts';
import type { Spend } from './spend.ts';
import type { StepStatus } from './status.ts';

/** Where a started step stands between two decisions. */
export type Stage =
  | { readonly is: 'working' }
  | { readonly is: 'cleared' }
  | { readonly is: 'attempted' }
  | { readonly is: 'checked'; readonly verdict: Verdict; readonly error?: string }
  | { readonly is: 'paused'; readonly until: number }
  /** Something inside the step waits for a person; its attempt goes on once they have decided. */
  | { readonly is: 'suspended' }
  | { readonly is: 'concluded'; readonly ending: StepEnding };

export interface AttemptRecord {
  readonly operation: number;
  readonly iteration: number;
  readonly repeatIndex: number;
  readonly logs: LogMark;
  readonly startedAt: number;
  endedAt?: number;
  result?: AttemptResult;
  /** These two include its loop body and its child runs. */
  spend?: Spend;
  denials?: readonly string[];
  changes?: FileChanges;
}

export interface RoundDecision {
  readonly kind: 'completed' | 'pushed-back' | 'rejected';
  readonly actor: Actor;
  readonly at: number;
  readonly input: JsonObject;
}

/** One opening of a human task or an approval gate. */
export interface Round {
  /** From 1. */
  readonly number: number;
  /** The one that opened it. */
  readonly operation: number;
  readonly iteration: number;
  readonly openedAt: number;
  readonly prompt: string;
  readonly artifacts: readonly string[];
  readonly evidence: Evidence;
  decision?: RoundDecision;
  /** The latest reminder. */
  remindedAt?: number;
  expiredAt?: number;
}

/** What a push-back leaves on each step that it resets. */
export interface Stamp {
  readonly latest: PushBackEntry;
  /** Oldest first, ending with `latest`. */
  readonly history: readonly PushBackEntry[];
}

export interface ChildLink extends RunRef {
  readonly params: string;
  readonly operation: number;
  readonly repeatIndex: number;
}

/** One pass through a step. A reset replaces it whole. */
export interface Pass {
  stage?: Stage;
  startedAt?: number;
  endedAt?: number;
  /** The position in the journal at which it settled. */
  settledAt?: number;
  logs?: LogMark;
  paces?: Paces;
  retries: number;
  repeatIndex: number;
  result?: AttemptResult;
  published?: Published;
  error?: string;
  tolerated?: boolean;
  limitReached?: boolean;
  /** The open attempt carries on from a suspended one. */
  resumed?: boolean;
  /** A person decided something inside the step while its attempt was open. */
  woken?: boolean;
  loop?: Loop;
  readonly children: Map<string, ChildLink>;
  /** What `parallel` came to, until the step repeats. */
  items?: readonly Json[];
  /** After the retry of a child run: it and its siblings, which this pass is to carry on. */
  keptChildren?: ReadonlySet<string>;
}

/** A step's place in a run: a top-level step, a handler, or a `foreach` body step for one item. */
export interface StepNode {
  /** The step's name; in a loop body, `loop[2]/name`. */
  readonly id: string;
  readonly step: Step;
  readonly graph: Graph;
  readonly dependencies: StepNode[];
  readonly dependents: StepNode[];
  status: StepStatus;
  pass: Pass;
  /** How many dependencies, in order, are known to let it start. */
  cleared: number;
  /** What a retry of single steps lets it disregard. */
  ignores?: 'dependencies' | 'skipped-dependencies';
  /** The run was limited to other steps. It is skipped whenever its turn comes, which holds none of those back. */
  isLeftOut?: boolean;
  bypassesPreconditions?: boolean;
  /** Rises whenever its earlier work is thrown away, so that its child runs get fresh ids. */
  generation: number;
  chosen?: Choice & { readonly at: number };
  stamp?: Stamp;
  feedback?: Omit<Feedback, 'previousStdout'>;
  /** From the last pass that ran before a push-back. */
  previous?: { readonly logs: LogMark; readonly memory?: Json };
  readonly attempts: AttemptRecord[];
  readonly rounds: Round[];
  /** The push-backs that this task made. */
  readonly pushBacks: PushBackEntry[];
  agentDirs?: Set<string>;
  sharedCheckouts?: Set<string>;
  /** Over all of its attempts. */
  spend?: Spend;
}

export interface Tally {
  active: number;
  waiting: number;
}

/** Nodes whose edges stay among themselves: the run's steps, its handlers, or the body of one loop item. */
export interface Graph {
  /** By step name. */
  readonly nodes: Map<string, StepNode>;
  /** The items of a loop share one. */
  readonly tally: Tally;
  unsettled: number;
  readonly item?: { readonly loop: Loop; readonly index: number };
}

export interface Loop {
  readonly owner: StepNode;
  readonly entries: readonly LoopEntry[];
  /** The graphs of the items started so far. */
  readonly items: Graph[];
  readonly tally: Tally;
  stopped: boolean;
}

export function freshPass(): Pass {
  return { retries: 0, repeatIndex: 0, children: new Map() };
}

export function iterationOf(node: StepNode): number {
  return node.stamp?.latest.iteration ?? 0;
}

/** The round that a person can decide now. */
export function openRound(node: StepNode): Round | undefined {
  return node.status === 'waiting' && node.pass.stage?.is !== 'suspended' ? node.rounds.at(-1) : undefined;
}

/** The node, then each `foreach` step around it. */
export function withEnclosing(node: StepNode): StepNode[] {
  const owner = node.graph.item?.loop.owner;
  return owner ? [node, ...withEnclosing(owner)] : [node];
}
