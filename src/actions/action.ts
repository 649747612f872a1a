import type { Launch, LaunchResult } from '../process/launch.ts';
import type { ReaderName } from '../process/readers/table.ts';
import type { Feedback } from '../run/feedback.ts';
import type { KeyValueStore } from '../store/key-values.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Scope } from '../values/scope.ts';
import type { ActionSpec } from '../workflow/action-spec.ts';
import type { SuppliedParams } from '../workflow/params/param-set.ts';
import type { Step } from '../workflow/step.ts';
import type { Workflow } from '../workflow/workflow.ts';
import type { Meter } from './meter.ts';

/** Where and with what a step's or a run's commands start. */
export interface Workplace {
  readonly workflow: Workflow;
  /** `variables` over `inherited` is the environment of a process. */
  readonly scope: Scope;
  /** Absolute. It may not exist yet. */
  readonly cwd: string;
  /** The `default_shell` setting, else `$SHELL`, else `sh`. */
  readonly defaultShell: string;
  /** A new path for `Launch.files`: outside the home, and readable by the owner alone. */
  privatePath(name: string): string;
}

export interface RunFacts {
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

/** One attempt of a step, as its action sees it. Whatever leaves through it has its secrets masked. */
export interface Attempt extends Workplace {
  readonly step: Step;
  readonly run: RunFacts;
  /** The whole environment of the engine's host, for the few fields that may read it. */
  readonly hostVariables: ReadonlyMap<string, string>;
  /** Aborted by a timeout, a stop or a push-back. The action must then return or throw promptly. */
  readonly signal: AbortSignal;
  /** The push-back that belongs in this step's prompt. */
  readonly feedback?: Feedback;
  /** The `memory` of this step's run before a push-back, and that of each direct dependency which has one. */
  readonly memories: {
    readonly own?: Json;
    readonly inherited: readonly Json[];
    /** Every `memory` in this run's journal, those since replaced too, so that one may refer to another, not copy it. */
    stored(): Promise<readonly Json[]>;
  };
  readonly keyValues: KeyValueStore;
  readonly meter: Meter;
  /** The id of the latest conversation that an earlier attempt of this step had with this coding agent. */
  earlierConversation(provider: string): string | undefined;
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
   * `reader`, stdout is read as that coding agent's event stream.
   */
  launch(
    launch: Launch,
    options?: { readonly hasFallback?: boolean; readonly reader?: ReaderName },
  ): Promise<LaunchResult>;
  /** Throws a `Failure` when there is no such workflow. */
  findWorkflow(name: string): Promise<Workflow>;
  /** Runs a child workflow to its end. `call` tells apart the children of one attempt. */
  runChild(name: string, params: SuppliedParams, call: string): Promise<ChildResult>;
}

export interface ActionResult {
  /** Named outputs. */
  readonly outputs?: JsonObject;
  /** They are outputs of the run too. */
  readonly exportsOutputs?: boolean;
  /** Kept in the journal for `Attempt.memories`. */
  readonly memory?: Json;
}

export interface Action extends ActionSpec {
  /**
   * What a `steps`, `params` or `consts` reference in `with` does when it has no value. By default it stays as written;
   * `fail` fails the step before it starts.
   */
  readonly unresolved?: 'fail';
  /** The keys of `with` that hold prompts, in which a declared param with no value reads as empty. */
  readonly promptInputs?: readonly string[];
  /**
   * Running it again after a crash repeats no effect: it has none, or it acts only through `launch`. Any other action
   * that a crash cuts short is a failed attempt.
   */
  readonly replayable?: boolean | ((inputs: JsonObject, hasPrinted: boolean) => boolean);
  /** `inputs` is `with`, resolved. It fails by throwing a `Failure`. */
  run(inputs: JsonObject, attempt: Attempt): Promise<ActionResult | undefined>;
}
