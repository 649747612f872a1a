import type { AgentFact } from '../agent/facts.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Published } from '../values/outputs/spec.ts';
import type { SettledParams } from '../workflow/params/param-set.ts';
import type { Budget } from '../workflow/workflow.ts';
import type { Evidence, FileChanges } from './evidence.ts';
import type { Labels, PlacementFact } from './placement.ts';
import type { SharedTree } from './shared-trees.ts';
import type { Reported, Spend } from './spend.ts';
import type { RestingStatus, SettledStatus } from './status.ts';

// Events are stored for good: a field may be added, but none may change its meaning.

export type Trigger = 'manual' | 'scheduler' | 'catchup' | 'webhook' | 'subdag' | 'retry' | 'restart' | 'unknown';
export type Phase = 'preconditions' | 'init' | 'steps' | 'status-handler' | 'exit-handler';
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
  readonly params: SettledParams;
  /** Variables that the calling step handed to a child run. They win over those of its parent's run. */
  readonly variables?: Readonly<Record<string, string>>;
  readonly trigger: Trigger;
  readonly actor?: Actor;
  readonly labels: readonly string[];
  readonly queue: string;
  readonly scheduledAt?: number;
  /** The start slots on either side of `scheduledAt`, and the zone of its entry. */
  readonly slot?: { readonly previous?: number; readonly next?: number; readonly zone: string };
  readonly parent?: RunRef & { readonly node: string };
  readonly root?: RunRef;
  readonly places: RunPlaces;
  /** The only steps to run; the others count as skipped. */
  readonly only?: readonly string[];
  /** On a shared store: the labels that its worker must have. A local run has none. */
  readonly selector?: Labels;
}

/** The numbers of a step's policies, with their references resolved. */
export interface Pace {
  readonly limit?: number;
  readonly intervalSec: number;
  readonly maxIntervalSec?: number;
}

export interface Paces {
  readonly retry?: Pace;
  readonly repeat?: Pace;
}

export interface AttemptResult {
  /** `waiting`: something inside the step, such as a child run, waits for a person. */
  readonly outcome: 'succeeded' | 'partially_succeeded' | 'skipped' | 'failed' | 'timed-out' | 'aborted' | 'waiting';
  readonly exitCode: number;
  readonly error?: string;
  /** The log matched `continue_on.output`. */
  readonly outputMatched?: boolean;
  readonly published?: Published;
  readonly memory?: Json;
  /** The value that a router saw. */
  readonly routed?: string;
  /** Where coding agents worked during the attempt. */
  readonly agentDirs?: readonly string[];
  /** The checkouts that it or its children recorded for a review on another machine. */
  readonly sharedTrees?: readonly SharedTree[];
  /** The sizes of the step's logs when it ended, if a later attempt may add to them. */
  readonly logEnds?: { readonly stdout: number; readonly stderr: number; readonly activity?: number };
}

/** What a model passes to the step that it chose. */
export interface Choice {
  readonly args?: JsonObject;
  /** Takes the place of a human task's prompt. */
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
  /** The id of a child run that has been given its own request. The step is to carry that on instead of starting another. */
  readonly intoChild?: string;
  /** Limits that take the place of the run's. */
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
    }
  /** `automatic`: by the root `retry_policy`, whose budget it spends. */
  | ({ readonly type: 'run.retried'; readonly actor?: Actor; readonly automatic?: boolean } & RetryRequest)
  /** No scheduler came in time for an automatic retry, so the failure is final after all. */
  | { readonly type: 'run.retry-lapsed' }
  | { readonly type: 'run.stopped'; readonly signal?: string; readonly actor?: Actor; readonly byParent?: true }
  | { readonly type: 'run.timed-out' }
  /** `node` was refused a call, under this run's budget or that of a run above it. */
  | { readonly type: 'run.over-budget'; readonly node: string; readonly error: string }
  | { readonly type: 'run.advanced'; readonly phase: 'init' | 'steps' }
  | {
      readonly type: 'run.concluding';
      readonly phase: 'status-handler' | 'exit-handler';
      readonly status: RestingStatus;
      readonly error?: string;
    }
  | {
      readonly type: 'run.ended';
      readonly status: RestingStatus;
      readonly error?: string;
      /** It was waiting when its parent was cut short, and goes on when that is retried. */
      readonly withParent?: boolean;
    };

/** Each of these opens an operation, which takes the next number and stays open until a result names it. */
export type Intent =
  /** Without a node, the preconditions of the run. */
  | { readonly type: 'preconditions.started'; readonly node?: string }
  | { readonly type: 'attempt.started'; readonly node: string }
  | { readonly type: 'check.started'; readonly node: string }
  | { readonly type: 'round.started'; readonly node: string; readonly limitReached?: boolean };

export type Result = { readonly operation: number } & (
  | { readonly type: 'preconditions.ended'; readonly verdict: Verdict; readonly error?: string; readonly paces?: Paces }
  | ({ readonly type: 'attempt.ended' } & AttemptResult)
  | { readonly type: 'check.ended'; readonly verdict: Verdict; readonly error?: string }
  | {
      readonly type: 'round.opened';
      readonly prompt: string;
      readonly artifacts: readonly string[];
      readonly evidence: Evidence;
    }
  | { readonly type: 'round.failed'; readonly error: string }
);

/** What an open attempt records on its way. */
export type Progress = { readonly operation: number } & (
  | { readonly type: 'loop.opened'; readonly items: readonly LoopEntry[] }
  | { readonly type: 'loop.stopped' }
  | { readonly type: 'fan-out.opened'; readonly items: readonly Json[] }
  /** `slot` names the call that it answers, apart from its params. */
  | { readonly type: 'child.started'; readonly child: RunRef; readonly params: string; readonly slot: string }
  | { readonly type: 'step.chosen'; readonly node: string; readonly choice: Choice }
);

export type UsageFact =
  | {
      readonly type: 'usage.recorded';
      readonly operation: number;
      /** A coding agent's provider, or `provider/model`. */
      readonly source: string;
      readonly spend: Spend;
      /** Which of the operation's launches a coding agent was. */
      readonly launch?: number;
      readonly conversation?: string;
      /** As the CLI reported it, for the conversation's next report to be measured against. */
      readonly runningTotal?: Reported;
      readonly denials?: readonly string[];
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
  | { readonly type: 'step.suspended' }
  | ({ readonly type: 'step.ended' } & StepEnding)
  | { readonly type: 'child.decided' }
);

export type Decision = { readonly node: string; readonly actor: Actor } & (
  | { readonly type: 'task.completed'; readonly input: JsonObject; readonly published: Published }
  | { readonly type: 'task.pushed-back'; readonly target: string; readonly input: Readonly<Record<string, string>> }
  | { readonly type: 'task.rejected'; readonly reason?: string }
  | { readonly type: 'decision.refused'; readonly reason: string }
);

/** What the passing of time does to the open round of a human task. */
export type DeadlineFact = { readonly node: string } & (
  | { readonly type: 'round.reminded' }
  | { readonly type: 'round.expired' }
);

export type Fact =
  | RunLevelFact
  | Intent
  | Result
  | Progress
  | UsageFact
  | StepFact
  | AgentFact
  | Decision
  | DeadlineFact
  | PlacementFact;

/** `at` is in milliseconds since the epoch. */
export type Timed<F> = F & { readonly at: number };
export type RunEvent = Timed<Fact>;
export type EventOf<T extends Fact['type']> = Extract<RunEvent, { type: T }>;
