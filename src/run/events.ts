import type { AgentFact } from '../director/facts.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Published } from '../values/outputs/spec.ts';
import type { BoundParams } from '../workflow/params/param-set.ts';
import type { Budget } from '../workflow/workflow.ts';
import type { AgentWait, AwaitedPullRequest, OutageFact } from './agent-waits.ts';
import type { OfferedCandidate } from './best-of.ts';
import type { Evidence, EvidenceTree, FileChanges } from './evidence.ts';
import type { ChecksReport, ShownChecks } from './judgement.ts';
import type { LaunchReport } from './launch-reports.ts';
import type { FiledLesson } from './lessons/lessons.ts';
import type { MessageFact } from './messages.ts';
import type { Labels, PlacementFact } from './placement.ts';
import type { GivenFeedback } from './pull-request.ts';
import type { SharedTree } from './shared-trees.ts';
import type { Reported, Spend } from './spend.ts';
import type { RestingStatus, RunStatus, SettledStatus } from './status.ts';
import type { Trace, TraceCarrier } from './trace/context.ts';
import type { CallTiming } from './trace/span.ts';
import type { UnavailableAgent } from './unavailable-agent.ts';
import type { BranchState, Conflicted, WorkspaceFact, WorkspacePurpose } from './workspace.ts';

// Events are stored for good: a field may be added, but none may change its meaning.

export type Trigger = 'manual' | 'scheduler' | 'catchup' | 'webhook' | 'subdag' | 'retry' | 'restart' | 'unknown';
export type Phase = 'preconditions' | 'init' | 'steps' | 'status-handler' | 'exit-handler';
/** The result of evaluating a precondition or a repeat condition. */
export type Verdict = 'met' | 'unmet' | 'error' | 'aborted';

export interface Actor {
  readonly name: string;
  readonly id: string;
}

/** `name` and `id` are what users know a run by; `key` is unique in the store. */
export interface RunRef {
  readonly key: string;
  readonly name: string;
  readonly id: string;
}

/** The paths of a run's files. Stored under `places`. */
export interface RunPlaces {
  readonly logDir: string;
  readonly logFile: string;
  /** Holds the work directory, the evidence and the spools. */
  readonly dataDir: string;
  readonly workDir: string;
  readonly evidenceDir: string;
  readonly artifactsDir?: string;
  readonly defaultWorkingDir?: string;
}

export interface RunOrigin extends RunRef {
  /** The hash of the pinned definition, the file in it, and the later document of that file if it is one. */
  readonly definition: string;
  readonly file: string;
  readonly document?: string;
  /** For a repository's workflow: the checkout that its file was read from. */
  readonly checkout?: string;
  readonly params: BoundParams;
  /** Variables that the calling step handed to a child run. They win over those of its parent's run. */
  readonly variables?: Readonly<Record<string, string>>;
  readonly trigger: Trigger;
  readonly actor?: Actor;
  readonly labels: readonly string[];
  readonly queue: string;
  /** The key by which the queue's limit is counted, if it is not the queue's name. See `queue-key.ts`. */
  readonly queueKey?: string;
  readonly scheduledAt?: number;
  /** The schedule's start times before and after `scheduledAt`, and the time zone of its entry. */
  readonly slot?: { readonly previous?: number; readonly next?: number; readonly zone: string };
  readonly parent?: RunRef & { readonly node: string };
  readonly root?: RunRef;
  readonly places: RunPlaces;
  /** The only steps to run; the others count as skipped. */
  readonly only?: readonly string[];
  /** On a shared store: the labels that its worker must have. A local run has none. */
  readonly selector?: Labels;
  /** In place of the one that its `task` param gives. See `title.ts`. */
  readonly title?: string;
  /** What it is for, such as a task file or an issue's URL. See `item.ts`. */
  readonly item?: string;
  /** It stays queued until that run has succeeded. */
  readonly after?: RunRef;
  /** It needs no scheduler to leave its queue: a process is started for it when its turn comes. */
  readonly startsItself?: boolean;
  /** The base of its workspace if the workflow names none: the branch that was checked out when it was queued. */
  readonly defaultBase?: string;
  /** The span that started it: a traced run's step, or the caller's `TRACEPARENT`. */
  readonly traceCarrier?: TraceCarrier;
}

/** The numbers of a step's `retry_policy` or `repeat_policy`, with references resolved. Stored under `paces`. */
export interface ResolvedPolicy {
  readonly limit?: number;
  readonly intervalSec: number;
  readonly maxIntervalSec?: number;
}

export interface ResolvedPolicies {
  readonly retry?: ResolvedPolicy;
  readonly repeat?: ResolvedPolicy;
}

/** Why work that let the next step run is not a full success. */
export interface Shortfall {
  readonly reason: string;
  /** The only cause is a repeat loop that ran out of attempts. Completing a later task accepts that. */
  readonly isAcceptable?: boolean;
}

/** A checkout as a person approved it. */
export interface BoundTree
  extends Pick<EvidenceTree, 'checkout' | 'filesystem' | 'tree' | 'branch' | 'head' | 'start'> {
  /** The `fingerprint` of the checkout as the followers left it, or of its absence from the approved round. */
  readonly left?: string;
  /** The id of the child run that holds the approval. */
  readonly child?: string;
}

/** The result of a drift check for one approval. */
export interface Finding {
  readonly node: string;
  /** How the checkout differs. Absent if the approval is still valid. */
  readonly reason?: string;
  /** The child runs that must ask again. */
  readonly children?: readonly string[];
}

/** An attempt has found that a checkout is not what a person approved: a child's on a worker, or one that a hook changed. */
export interface RemoteDrift extends Pick<BoundTree, 'checkout' | 'filesystem'> {
  readonly reason: string;
  readonly cause?: 'hook';
}

export interface AttemptResult {
  /** `waiting`: something inside the step, such as a child run, waits for a person, or only for `unavailableAgent`. */
  readonly outcome: 'succeeded' | 'partially_succeeded' | 'skipped' | 'failed' | 'timed-out' | 'aborted' | 'waiting';
  readonly exitCode: number;
  readonly error?: string;
  /** A test has no further result for a step that repeats with no limit. */
  readonly endsRepeat?: boolean;
  /** Why its loop body or its child runs only partly succeeded. */
  readonly shortfall?: Shortfall;
  /** The indexes of the `foreach` items that failed. */
  readonly failedItems?: readonly number[];
  /** The coding agent, of the step or of its child run, that could not work at all. */
  readonly unavailableAgent?: UnavailableAgent;
  /** Why the work could not land, for the agent that is to mend it. */
  readonly feedback?: string;
  /** The rebased files that the agent gets with that feedback. */
  readonly conflicted?: Conflicted;
  /** Present if `feedback` comes from the step's pull request. */
  readonly given?: GivenFeedback;
  /** What an attempt that ends as `waiting` waits for, if that is its pull request. */
  readonly awaited?: AwaitedPullRequest;
  /** A person has closed its pull request. */
  readonly isRejected?: boolean;
  /** The error is a reference with no value. */
  readonly unresolved?: boolean;
  /** The log matched `continue_on.output`. */
  readonly outputMatched?: boolean;
  readonly published?: Published;
  readonly memory?: Json;
  /** How the agent of a step with `checks` hung, if that is why it failed. */
  readonly hang?: string;
  /** What the agent of a step with `checks` wrote to its question file. */
  readonly question?: string;
  /** The value that a router saw. */
  readonly routed?: string;
  /** Where coding agents worked during the attempt. */
  readonly agentDirs?: readonly string[];
  /** Why the work that a child's agent left in the workspace may not land unreviewed. */
  readonly unfinishedWork?: string;
  /** A child's agent worked in the workspace under command checks. */
  readonly hasChildChecks?: boolean;
  /** Working directories that the attempt or its children saw, and that the journal did not list yet. */
  readonly workingDirs?: readonly string[];
  /** Present if a person has approved a change in one of its child runs. */
  readonly approvedTrees?: readonly BoundTree[];
  /** The attempt's `foundDrift`, which need not be remote. Journals store it under this key. */
  readonly remoteDrift?: RemoteDrift;
  /** The checkouts that it or its children recorded for a review on another machine. */
  readonly sharedTrees?: readonly SharedTree[];
  /** The sizes of the step's logs when it ended, if a later attempt may add to them. */
  readonly logEnds?: { readonly stdout: number; readonly stderr: number; readonly activity?: number };
}

/** How the condition of a `repeat_policy`, or a step's `checks`, came out. */
export interface CheckResult extends Pick<AttemptResult, 'logEnds' | 'unresolved' | 'unavailableAgent'>, ChecksReport {
  readonly verdict: Verdict;
  /** Why it was not met, or could not be evaluated. */
  readonly error?: string;
  /** The end of what its command printed, on both streams. */
  readonly output?: string;
}

/** What the director's model passes to a step that it chose. Stored under `choice`. */
export interface ChosenInput {
  readonly args?: JsonObject;
  /** Replaces a human task's prompt. */
  readonly prompt?: string;
}

export interface LoopEntry {
  readonly key: string;
  readonly value: Json;
}

export interface RetryRequest {
  readonly step?: string;
  readonly downstream?: boolean;
  readonly bypassPreconditions?: boolean;
  /** The id of a child run that is being retried itself. The step resumes that child and does not start another. */
  readonly intoChild?: string;
  /** Limits that replace the run's. */
  readonly budget?: Budget;
}

export type RunLevelFact =
  | { readonly type: 'run.created'; readonly origin: RunOrigin }
  | { readonly type: 'run.queued' }
  | { readonly type: 'run.held'; readonly reason: string }
  /** A process took the run: to begin an attempt of it, or to adopt one whose process died. */
  | {
      readonly type: 'run.claimed';
      readonly attemptId: string;
      readonly keeper: string;
      /** On a shared store: where the keeper's spools are. */
      readonly home?: string;
      readonly filesystem?: string;
      readonly worker?: string;
      /** The run's working directory, if it is there and the journal does not say so yet. */
      readonly workingDir?: string;
      readonly trace?: Trace;
    }
  | ({
      readonly type: 'run.retried';
      readonly actor?: Actor;
      /** The root `retry_policy` asked for this retry, which counts towards its limit. */
      readonly automatic?: boolean;
      /** Absent in journals of 0.1.0, which chose the steps to redo by other rules and must fold as they did. */
      readonly rules?: 2;
    } & RetryRequest)
  /** No scheduler came in time for an automatic retry, so the failure is final after all. */
  | { readonly type: 'run.retry-lapsed' }
  /** `parentOperation` is the parent's `stop` operation that asked for it. */
  | {
      readonly type: 'run.stopped';
      readonly signal?: string;
      readonly actor?: Actor;
      readonly parentOperation?: number;
      /** Only 0.1.0 wrote it, in place of `parentOperation`. */
      readonly byParent?: true;
    }
  /** The run has nothing but waits, so its worker lets go of it until another event is appended, or `until` comes. */
  | { readonly type: 'run.parked'; readonly until?: number }
  | { readonly type: 'run.timed-out' }
  /** `node` was refused a call, under this run's budget or that of a run above it. */
  | { readonly type: 'run.over-budget'; readonly node: string; readonly error: string }
  | { readonly type: 'run.advanced'; readonly phase: 'init' | 'steps' }
  | {
      readonly type: 'run.concluding';
      readonly phase: 'status-handler' | 'exit-handler';
      readonly status: Exclude<RestingStatus, 'queued'>;
      readonly error?: string;
    }
  | {
      readonly type: 'run.ended';
      readonly status: RestingStatus;
      readonly error?: string;
      /** Only 0.1.0 wrote it: the run was waiting when its parent was cut short, and goes on when that is retried. */
      readonly withParent?: boolean;
    };

/** Each of these opens an operation, which takes the next number and stays open until a result names it. */
export type Intent =
  /** Without a node, the preconditions of the run. */
  | { readonly type: 'preconditions.started'; readonly node?: string }
  | { readonly type: 'attempt.started'; readonly node: string }
  | { readonly type: 'check.started'; readonly node: string }
  | { readonly type: 'round.started'; readonly node: string; readonly limitReached?: boolean }
  /** Compares the checkouts with the approvals that the node depends on, or else the end of the run. */
  | { readonly type: 'drift-check.started'; readonly node?: string }
  /** Records how the steps after an approval have changed its checkouts, whenever none of them is running. */
  | { readonly type: 'snapshot.started'; readonly node?: undefined; readonly approvals: readonly string[] }
  | { readonly type: 'workspace.started'; readonly node?: undefined; readonly purpose: WorkspacePurpose };

/** These open an operation on the child run with this id. */
export type ChildIntent = { readonly child: string } & (
  | { readonly type: 'drive.started' }
  | { readonly type: 'stop.started'; readonly signal?: string }
);

/** Where a child stands when its parent has done what it can for it. */
export interface DriveResult {
  /** `running`: it is with another worker, or is parked. It will append `child.changed` when there is news. */
  readonly status: RunStatus;
  /** When to drive it again even without news. */
  readonly wakeAt?: number;
  /** It rests, and has these waits for coding agents. Its status is then `queued`, unless it also awaits a decision. */
  readonly agentWaits?: readonly AgentWait[];
  /** The child's own preconditions were not met, before any of its steps had run. */
  readonly wasSkipped?: boolean;
  /** Of a parked child that runs in its parent's process: the labels that the parent's next worker must have. */
  readonly selector?: Labels;
  /** Why it could not be driven. */
  readonly error?: string;
}

export type ChildOperationResult = { readonly operation: number } & (
  | ({ readonly type: 'drive.ended' } & DriveResult)
  | { readonly type: 'stop.ended' }
);

/** A child appends this to its parent's journal, in the commit that gives the parent something to do. */
export interface ChildNews {
  readonly type: 'child.changed';
  readonly child: string;
}

/** `interrupted`: it failed, and one of its commands died with its machine or keeper. */
export type Result = { readonly operation: number; readonly interrupted?: true } & (
  | {
      readonly type: 'preconditions.ended';
      readonly verdict: Verdict;
      readonly error?: string;
      readonly paces?: ResolvedPolicies;
    }
  | ({ readonly type: 'attempt.ended' } & AttemptResult)
  | ({ readonly type: 'check.ended' } & CheckResult)
  | {
      readonly type: 'round.opened';
      readonly prompt: string;
      readonly artifacts: readonly string[];
      readonly evidence: Evidence;
      readonly checks?: readonly ShownChecks[];
      readonly candidates?: readonly OfferedCandidate[];
    }
  | { readonly type: 'round.failed'; readonly error: string }
  | { readonly type: 'workspace.ended'; readonly branchState?: BranchState; readonly error?: string }
  | { readonly type: 'drift-check.ended'; readonly findings: readonly Finding[]; readonly error?: string }
  | {
      readonly type: 'snapshot.ended';
      readonly left: readonly { readonly node: string; readonly trees: readonly BoundTree[] }[];
    }
);

/** Facts that an attempt records while it is still open. */
export type ProgressFact = { readonly operation: number } & (
  | { readonly type: 'loop.opened'; readonly items: readonly LoopEntry[] }
  | { readonly type: 'loop.stopped' }
  /** No person chooses among the candidates of this step's `best_of`, and this one's files become the workspace's. */
  | { readonly type: 'candidate.chosen'; readonly candidate: number }
  /** The step has timed out, so the children that it has started are to be stopped. */
  | { readonly type: 'children.timed-out' }
  /** The attempt is idle until this time, when `next` ends the wait. */
  | { readonly type: 'wait.started'; readonly until: number }
  | { readonly type: 'wait.ended' }
  | { readonly type: 'fan-out.opened'; readonly items: readonly Json[] }
  /** `slot` is the key of the call that the child serves (see `callKeyOf`). It does not depend on the params. */
  | { readonly type: 'child.started'; readonly child: RunRef; readonly params: string; readonly slot: string }
  | { readonly type: 'step.chosen'; readonly node: string; readonly choice: ChosenInput }
);

export type UsageFact =
  | LaunchReport
  | {
      readonly type: 'usage.recorded';
      readonly operation: number;
      /** A coding agent's provider, or `provider/model`. */
      readonly source: string;
      /** The model that a coding agent used most. */
      readonly model?: string;
      readonly spend: Spend;
      /** Which of the operation's launches a coding agent was. */
      readonly launch?: number;
      readonly conversation?: string;
      /** The conversation's total as the CLI reported it. Its next report is measured against this. */
      readonly runningTotal?: Reported;
      readonly denials?: readonly string[];
      /** In a traced run. */
      readonly timing?: CallTiming;
    }
  /** The whole ledger so far of the child run with this key. */
  | {
      readonly type: 'child.spent';
      readonly node: string;
      readonly child: string;
      readonly total: Spend;
      readonly denials?: readonly string[];
    }
  | { readonly type: 'files.changed'; readonly operation: number; readonly changes: FileChanges };

export interface StepEnding {
  readonly status: SettledStatus;
  readonly error?: string;
  /** `continue_on` lets the dependents of this failure run. */
  readonly tolerated?: boolean;
  /** A repeat used up its limit while its test still asked for more. */
  readonly limitReached?: boolean;
}

export type StepFact = { readonly node: string } & (
  | { readonly type: 'step.paused'; readonly before: 'retry' | 'repeat'; readonly until: number }
  /** `heldBy` is an outdated approval that has reopened, and that the step waits for. */
  | { readonly type: 'step.suspended'; readonly heldBy?: string }
  | ({ readonly type: 'step.ended' } & StepEnding)
  /** The work could not land, and goes back to the step `target`. */
  | { readonly type: 'step.returned'; readonly target: string; readonly reason: string; readonly feedback: string }
  /** `child` is the key of the run, at any depth, in which a person decided. `via` is the id of the direct child. */
  | { readonly type: 'child.decided'; readonly child?: string; readonly via?: string }
);

export type Decision = { readonly node: string; readonly actor: Actor } & (
  | {
      readonly type: 'task.completed';
      readonly input: JsonObject;
      readonly published: Published;
      readonly candidate?: number;
    }
  | {
      readonly type: 'task.pushed-back';
      readonly target: string;
      readonly input: Readonly<Record<string, string>>;
      /** The number of the round whose files the workspace goes back to. */
      readonly fromRound?: number;
      readonly lessons?: readonly FiledLesson[];
      /** The candidate of `best_of` that it chooses, from 1. */
      readonly candidate?: number;
    }
  | { readonly type: 'task.rejected'; readonly reason?: string }
  | { readonly type: 'decision.refused'; readonly reason: string }
  /** The actor meant to approve, but the checkout is no longer what the round showed. */
  | { readonly type: 'round.outdated'; readonly reason: string }
);

/** A reminder for the open round of a human task, or its expiry. */
export type DeadlineFact = { readonly node: string } & (
  | { readonly type: 'round.reminded' }
  | { readonly type: 'round.expired' }
);

export type Fact =
  | RunLevelFact
  | Intent
  | Result
  | ChildIntent
  | ChildOperationResult
  | ChildNews
  | ProgressFact
  | UsageFact
  | StepFact
  | AgentFact
  | Decision
  | DeadlineFact
  | MessageFact
  | WorkspaceFact
  | OutageFact
  | PlacementFact;

/** `at` is in milliseconds since the epoch. */
export type Timed<F> = F & { readonly at: number };
export type RunEvent = Timed<Fact>;
export type EventOf<T extends Fact['type']> = Extract<RunEvent, { type: T }>;
