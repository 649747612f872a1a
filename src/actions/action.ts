import type { Launch, LaunchResult } from '../process/launch.ts';
import type { LaunchWrapper } from '../process/launcher.ts';
import type { ReaderConfig } from '../process/readers/table.ts';
import type { ChecksBriefing } from '../run/checks.ts';
import type { Lesson } from '../run/lessons/lessons.ts';
import type { FailedCheck, Feedback } from '../run/push-back.ts';
import type { UnavailableAgent } from '../run/unavailable-agent.ts';
import type { KeyValueStore } from '../store/key-values.ts';
import { ExitFailure, Failure } from '../values/failure.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Scope } from '../values/scope.ts';
import type { ActionSpec } from '../workflow/action-spec.ts';
import type { SuppliedParams } from '../workflow/params/param-set.ts';
import type { Step } from '../workflow/step.ts';
import type { Workflow } from '../workflow/workflow.ts';
import type { Inbox } from './inbox.ts';
import type { Logins } from './logins.ts';
import type { Meter } from './meter.ts';

/** The directory, variables and shell with which the commands of a step or a run start. */
export interface ExecutionContext {
  readonly workflow: Workflow;
  /** `variables` over `inherited` is the environment of a process. */
  readonly scope: Scope;
  /** Absolute. It may not exist yet. */
  readonly cwd: string;
  /** The directories in which a sandboxed command of this run may have left links. */
  readonly untrustedDirs?: readonly string[];
  /** The `default_shell` setting, else `$SHELL`, else `sh`. */
  readonly defaultShell: string;
  /** A new path for `Launch.files`: outside the home, and readable by the owner alone. */
  privatePath(name: string): string;
}

interface RunInfo {
  readonly name: string;
  readonly id: string;
  readonly rootName: string;
  /** Milliseconds since the epoch. */
  readonly attemptStartedAt: number;
  readonly scheduledAt?: number;
  readonly artifactsDir?: string;
}

export interface ChildResult {
  readonly name: string;
  readonly id: string;
  readonly status: string;
  readonly error?: string;
  /** The child's `output: VAR` values. */
  readonly variables: Readonly<Record<string, string>>;
  /** What the child published as outputs of its run. */
  readonly outputs: JsonObject;
}

export interface LandRequest {
  readonly via: 'merge' | 'push' | 'pull_request';
  readonly message?: string;
  /** These three are for a pull request. */
  readonly wait: boolean;
  readonly bots: readonly string[];
  readonly closes?: number;
}

export type LandResult = { readonly commit: string; readonly url?: string };

/** One attempt of a step, as its action sees it. Secrets are masked in everything that is written through it. */
export interface Attempt extends ExecutionContext {
  readonly step: Step;
  readonly run: RunInfo;
  /** The whole environment of the engine's host, for the few fields that may read it. */
  readonly hostVariables: ReadonlyMap<string, string>;
  /** The secrets that one coding agent alone gets, by its name. They are not in `scope`. */
  readonly agentSecrets?: ReadonlyMap<string, ReadonlyMap<string, string>>;
  /** Its inputs as the workflow has them, before references were resolved. */
  readonly writtenInputs?: JsonObject;
  /** Aborted by a timeout, a stop or a push-back. The action must then return or throw promptly. */
  readonly signal: AbortSignal;
  /** The push-back that belongs in this step's prompt. */
  readonly feedback?: Feedback;
  readonly failedCheck?: FailedCheck;
  readonly checks?: ChecksBriefing;
  readonly lessons?: readonly Lesson[];
  /** Where its agent can write a question for a person. */
  readonly questionFile?: string;
  /** Whether the step, or a `foreach` around it, is past the first iteration of its `repeat_policy`. */
  readonly isRepeat?: boolean;
  /** Data that actions saved as `memory`: this step's from before a push-back, and its direct dependencies'. */
  readonly memories: {
    readonly own?: Json;
    readonly inherited: readonly Json[];
    /** Every `memory` in the journal, replaced ones too, so that one can refer to another and not copy it. */
    stored(): Promise<readonly Json[]>;
  };
  /** Whether its launches go into a sandbox, unless they say otherwise. */
  readonly isSandboxed?: boolean;
  readonly keyValues: KeyValueStore;
  readonly meter: Meter;
  /** Only for the step's own coding agent. */
  readonly inbox?: Inbox;
  /** The id of the latest conversation that an earlier attempt of this step had with this coding agent. */
  earlierConversation(provider: string): string | undefined;
  /** The same, if that conversation was cut short because the agent became unavailable. */
  interruptedConversation(provider: string): string | undefined;
  readonly logins: Logins;
  /** Tells the user something, in the step's stderr and the run's log. */
  notice(message: string): void;
  stdout(chunk: string | Uint8Array): void;
  stderr(chunk: string | Uint8Array): void;
  mask(text: string): string;
  /**
   * Runs commands whose output is the step's. After a crash the action runs again from its start, and each call
   * then adopts the launch that it made the first time, so calls must come in the same order.
   *
   * With `hasFallback`, a failed launch leaves its stdout in the log only, because another will replace it. With
   * `reading`, stdout is read as a coding agent's event stream.
   */
  launch(
    launch: Launch,
    options?: { readonly hasFallback?: boolean; readonly reading?: ReaderConfig; readonly wrapper?: LaunchWrapper },
  ): Promise<LaunchResult>;
  /**
   * Waits until a time, for which the run need hold no worker. It may be called once. If the action runs again from its
   * start, it goes on with the same wait, and `time` is not asked again.
   */
  waitUntil(time: (now: number) => number): Promise<void>;
  /** Lands the workspace's change. The commit is empty if the change is. */
  land(request: LandRequest): Promise<LandResult>;
  /** Throws a `Failure` when there is no such workflow. */
  findWorkflow(name: string): Promise<Workflow>;
  /** Runs a child workflow to its end. `call` must be unique among the children of one attempt. */
  runChild(name: string, params: SuppliedParams, call: string): Promise<ChildResult>;
}

export interface ActionResult {
  readonly outputs?: JsonObject;
  /** Whether `outputs` are outputs of the run too. */
  readonly exportsOutputs?: boolean;
  /** Kept in the journal for `Attempt.memories`. */
  readonly memory?: Json;
  /** The text to read the step's outputs from, in place of its stdout. */
  readonly answer?: string;
}

/** A failure that still saves a `memory`. */
export class FailureWithMemory extends Failure {
  constructor(
    message: string,
    readonly memory: Json,
  ) {
    super(message);
  }
}

export interface Action extends ActionSpec {
  /**
   * What a scoped reference or a path in `with` does when it has no value. By default it stays as written;
   * `fail` fails the step before it starts.
   */
  readonly unresolved?: 'fail';
  /** The keys of `with` that hold prompts, in which a declared param with no value reads as empty. */
  readonly promptInputs?: readonly string[];
  /**
   * Whether it is safe to run again after a crash: it has no effects, or acts only through `launch`. For any other
   * action, a crash fails the attempt.
   */
  readonly replayable?: boolean | ((inputs: JsonObject, hasPrinted: boolean) => boolean);
  /** `inputs` is `with`, resolved. It fails by throwing a `Failure`. */
  run(inputs: JsonObject, attempt: Attempt): Promise<ActionResult | undefined>;
}

/** None of a step's coding agents is available, so retrying or repeating the step would change nothing. */
export class AgentUnavailable extends ExitFailure {
  constructor(
    message: string,
    exitCode: number,
    readonly agent: UnavailableAgent,
  ) {
    super(message, exitCode);
  }
}
