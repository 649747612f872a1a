import type { Json, JsonObject } from '../values/json.ts';
import type { Published } from '../values/outputs/spec.ts';
import type { Step } from '../workflow/step.ts';
import type { Outage } from './agent-waits.ts';
import type { OfferedCandidate } from './best-of.ts';
import type {
  Actor,
  AttemptResult,
  ChosenInput,
  LoopEntry,
  ResolvedPolicies,
  RunRef,
  StepEnding,
  Verdict,
} from './events.ts';
import type { Evidence, FileChanges } from './evidence.ts';
import type { Interruption } from './interruptions.ts';
import type { CheckHistory, Judgement, ShownChecks } from './judgement.ts';
import type { LogMark } from './log-paths.ts';
import type { Feedback, PushBackEntry } from './push-back.ts';
import type { Spend } from './spend.ts';
import type { StepStatus } from './status.ts';
import type { Snapshot } from './workspace.ts';

/** Where a started step stands between two decisions. */
export type Stage =
  | { readonly is: 'working' }
  | { readonly is: 'cleared' }
  | { readonly is: 'attempted' }
  | {
      readonly is: 'checked';
      readonly verdict: Verdict;
      readonly error?: string;
      readonly unresolved?: boolean;
      /** A critic that could not work at all. */
      readonly unavailableAgent?: AttemptResult['unavailableAgent'];
    }
  | { readonly is: 'paused'; readonly until: number }
  /** Something inside the step waits for a person or a coding agent, after which its attempt goes on. */
  | { readonly is: 'suspended'; readonly heldBy?: string }
  /** The checkout has changed since the last round, so a new round must open. */
  | { readonly is: 'outdated' }
  | { readonly is: 'concluded'; readonly ending: StepEnding };

/** The result of the `repeat_policy` condition for one attempt. Under `checks`, the one that failed, or all of them. */
export interface AttemptCheck {
  /** As written. */
  readonly command: string;
  /** The loop asked for no further attempt. */
  readonly passed: boolean;
  readonly error?: string;
  /** The end of what it printed. */
  readonly output?: string;
}

export interface AttemptRecord {
  readonly operation: number;
  readonly iteration: number;
  readonly repeatIndex: number;
  readonly logs: LogMark;
  readonly startedAt: number;
  endedAt?: number;
  result?: AttemptResult;
  check?: AttemptCheck;
  judgement?: Judgement;
  /** `spend` and `denials` include the attempt's loop body and child runs. */
  spend?: Spend;
  denials?: readonly string[];
  changes?: FileChanges;
  /** The workspace's snapshot when it began. */
  readonly treeBefore?: string;
  /** The loop that it worked on and the children that it called. Unlike those of the pass, they outlast a reset. */
  loop?: Loop;
  children?: ChildLink[];
  memory?: Json;
}

export interface RoundDecision {
  readonly kind: 'completed' | 'pushed-back' | 'rejected';
  readonly actor: Actor;
  readonly at: number;
  readonly input: JsonObject;
  /** The round whose files a push-back put back. */
  readonly fromRound?: number;
}

/** Why a round is outdated: the files are no longer those that it showed. */
export interface OutdatedApproval {
  readonly reason: string;
  /** Present if the landing did it, by sending the work back or through a hook that changed files. */
  readonly cause?: 'returned' | 'hook';
  readonly at: number;
  /** The person whose approval was refused because of it. */
  readonly actor?: Actor;
}

/** One opening of a human task or an approval gate. */
export interface Round {
  /** From 1. */
  readonly number: number;
  /** The operation that opened the round. */
  readonly operation: number;
  readonly iteration: number;
  readonly openedAt: number;
  readonly prompt: string;
  readonly artifacts: readonly string[];
  readonly evidence: Evidence;
  readonly checks?: readonly ShownChecks[];
  /** It asks about a red baseline, and shows no work. */
  readonly isBeforeWork?: boolean;
  /** Once one of these is `chosen`, its files and checks are the round's. */
  readonly candidates?: readonly OfferedCandidate[];
  readonly chosen?: number;
  decision?: RoundDecision;
  outdated?: OutdatedApproval;
  /** The latest reminder. */
  remindedAt?: number;
  expiredAt?: number;
}

/** The push-backs that have reset a step. Stored under `stamp` in a child's `Inheritance`. */
export interface PushBackHistory {
  readonly latest: PushBackEntry;
  /** Oldest first, ending with `latest`. */
  readonly history: readonly PushBackEntry[];
}

export interface ChildLink extends RunRef {
  readonly params: string;
  readonly operation: number;
  readonly repeatIndex: number;
}

/** The state of one pass through a step, across its retries and repeats. A reset replaces it whole. */
export interface Pass {
  stage?: Stage;
  startedAt?: number;
  endedAt?: number;
  /** The position in the journal at which it settled. */
  settledAt?: number;
  logs?: LogMark;
  policies?: ResolvedPolicies;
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
  outage?: Outage;
  interruption?: Interruption;
  loop?: Loop;
  /** `loop` was kept from before a retry, and the next attempt redoes its unfinished items. */
  reopensLoop?: boolean;
  readonly children: Map<string, ChildLink>;
  /** The resolved items of `parallel`, kept until the step repeats. */
  items?: readonly Json[];
  /** After the retry of a child run: the ids of that child and its siblings, which this pass resumes. */
  keptChildren?: ReadonlySet<string>;
  /** Finished child runs whose approval is outdated. The next attempt retries them. */
  outdatedChildren?: readonly string[];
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
  /** How many of its dependencies, in order, have been checked and do not block it. */
  cleared: number;
  /** The dependencies that it ignores after a retry of single steps. */
  ignores?: 'dependencies' | 'skipped-dependencies';
  /** The run was limited to other steps. This one is skipped, without skipping the steps after it. */
  isLeftOut?: boolean;
  bypassesPreconditions?: boolean;
  /** Rises whenever its earlier work is thrown away, so that its child runs get fresh ids. */
  generation: number;
  /** Rises when a push-back resets it, or when work that a person reviewed is replaced in another way. */
  iteration: number;
  chosen?: ChosenInput & { readonly at: number };
  pushBackHistory?: PushBackHistory;
  feedback?: Omit<Feedback, 'previousStdout'>;
  /** The logs and memory of the last pass before a push-back. */
  previous?: { readonly logs: LogMark; readonly memory?: Json };
  readonly attempts: AttemptRecord[];
  readonly rounds: Round[];
  /** The push-backs that this task made. */
  readonly pushBacks: PushBackEntry[];
  checks?: CheckHistory;
  /** Of a candidate that has not been chosen: its own files, on which it works in place of the workspace's. */
  copy?: Snapshot;
  /** Of a step with `best_of`: the candidate that was chosen. It outlasts push-backs and retries. */
  winner?: StepNode;
  agentDirs?: Set<string>;
  sharedCheckouts?: Set<string>;
  /** Over all of its attempts. */
  spend?: Spend;
}

interface Tally {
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
  /** The items that a retry has reset, and that have not started again yet. */
  toRedo?: Graph[];
  readonly tally: Tally;
  stopped: boolean;
  /** Under `best_of`: the workspace's tree when the candidates got their copies. */
  copiedTree?: string;
}

export function freshPass(): Pass {
  return { retries: 0, repeatIndex: 0, children: new Map() };
}

/** The children of the step's latest repeat, in the order that they were started. */
export function latestChildren({ pass }: StepNode): ChildLink[] {
  return [...pass.children.values()].filter(({ repeatIndex }) => repeatIndex === pass.repeatIndex);
}

/** Whether the node is a task or gate that a person has approved. */
export function isApproved({ status, rounds, attempts }: StepNode): boolean {
  const round = rounds.at(-1);
  // A step that asked when it was stuck may have passed by itself since.
  const isOfLatestWork = (round?.operation ?? 0) > (attempts.at(-1)?.operation ?? 0);
  return status === 'succeeded' && round?.decision?.kind === 'completed' && isOfLatestWork;
}

/** The round that a person can decide now. */
export function openRound(node: StepNode): Round | undefined {
  return node.status === 'waiting' && node.pass.stage?.is !== 'suspended' ? node.rounds.at(-1) : undefined;
}

/** Whether a person has approved its work, or is being asked to. */
export function isReviewed(node: StepNode): boolean {
  return isApproved(node) || openRound(node) !== undefined;
}

/** The node, then each `foreach` step around it. */
export function withEnclosing(node: StepNode): StepNode[] {
  const owner = node.graph.item?.loop.owner;
  return owner ? [node, ...withEnclosing(owner)] : [node];
}
