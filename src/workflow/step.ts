import type { HostPattern } from '../values/hosts.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { OutputSpec } from '../values/outputs/spec.ts';
import type { ContainerSpec } from './container.ts';
import { FEEDBACK_FORM, type Form } from './form.ts';

/** A number, or text with a reference that is resolved when the step starts. */
export type Quantity = number | string;

export interface EnvEntry {
  readonly name: string;
  readonly value: string;
}

export type Condition = { readonly negate: boolean } & (
  | { readonly kind: 'command'; readonly text: string }
  /** `eval` is `value` with command substitution. */
  | { readonly kind: 'value' | 'eval'; readonly text: string; readonly expected: string }
  /** What a router adds to each target: met when any pattern matches the value that this router (by name) saw. */
  | { readonly kind: 'route'; readonly router: string; readonly patterns: readonly string[] }
);

export interface ContinueOn {
  readonly failure: boolean;
  readonly skipped: boolean;
  readonly exitCodes: readonly number[];
  readonly output: readonly string[];
  readonly markSuccess: boolean;
}

export interface IntervalPolicy {
  readonly intervalSec: Quantity;
  /** 1 when the interval is fixed. */
  readonly backoff: number;
  readonly maxIntervalSec?: Quantity;
}

export interface RetryPolicy extends IntervalPolicy {
  readonly limit: Quantity;
  /** Empty when any failure is retried. */
  readonly exitCodes: readonly number[];
}

export interface RepeatPolicy extends IntervalPolicy {
  readonly mode: 'while' | 'until';
  readonly condition?: Condition;
  readonly exitCodes: readonly number[];
  readonly limit?: Quantity;
  readonly onLimit: 'succeed' | 'fail';
}

export interface ShellChoice {
  /** The program and its arguments (`shell`, then `shell_args`), unresolved. Empty when no shell is named. */
  readonly words: readonly string[];
  /** `shell_args` given with no `shell`, for the default shell. Root only. */
  readonly defaultShellArgs?: readonly string[];
  readonly packages: readonly string[];
}

export interface RunBody {
  readonly kind: 'run';
  /** `commands`: one shell for each text. `script`: the one text goes into a file. */
  readonly form: 'commands' | 'script';
  readonly texts: readonly string[];
  /** `with.shell`, `with.shell_args` and `with.shell_packages`. */
  readonly shell: ShellChoice;
  /** The old `command` beside `script`: these words run, with the script's path after them. */
  readonly interpreter?: readonly string[];
}

export interface ExecBody {
  readonly kind: 'exec';
  readonly command: string;
  readonly args: readonly string[];
}

/** A step run by an entry of the action catalog. A step that only publishes a map-form `output` is a `noop`. */
export interface ActionBody {
  readonly kind: 'action';
  readonly action: string;
  readonly inputs: JsonObject;
  /** Copied from the action's `ActionSpec`. */
  readonly isCodingAgent?: boolean;
}

interface Route {
  readonly pattern: string;
  readonly targets: readonly string[];
}

export interface RouterBody {
  readonly kind: 'router';
  readonly value: string;
  /** In the order in which the router prints them. */
  readonly routes: readonly Route[];
}

export interface TaskBody {
  readonly kind: 'task';
  readonly prompt: string;
  readonly form?: Form;
  readonly artifacts: readonly string[];
  /** `rewindTo` is a runtime name. */
  readonly pushBack?: { readonly rewindTo: string; readonly form?: Form };
  readonly remindEveryMs?: number;
  readonly expiresAfterMs?: number;
}

export interface ChildBody {
  readonly kind: 'child';
  readonly mode: 'run' | 'enqueue';
  readonly workflow: string;
  /** As written: text, a list or a map. */
  readonly params?: Json;
  readonly queue?: string;
  /** These three are of `dag.enqueue` alone. */
  readonly title?: string;
  readonly item?: string;
  readonly after?: string;
  readonly parallel?: { readonly items: string | readonly Json[]; readonly maxConcurrent: number };
  readonly passEnv?: true | readonly string[];
}

export interface ForeachBody {
  readonly kind: 'foreach';
  readonly items: string | readonly Json[];
  readonly as: string;
  readonly key?: string;
  readonly maxConcurrent: number;
  readonly steps: readonly Step[];
  readonly collect: ReadonlyMap<string, string>;
  /** The loop stands for an agent's step with `best_of`. Each item runs one of `steps`, which are its candidates. */
  readonly bestOf?: BestOf;
}

export interface BestOf {
  /** `first`: the first candidate to pass is chosen. */
  readonly chooser: 'person' | 'critic' | 'first';
  /** The review opens even if no candidate can pass its checks. */
  readonly asksWhenStuck: boolean;
}

/** The `__agent__` step of an agent DAG, in which a model chooses the other steps. */
interface DirectorBody {
  readonly kind: 'director';
}

export type StepBody = RunBody | ExecBody | ActionBody | RouterBody | TaskBody | ChildBody | ForeachBody | DirectorBody;

export interface Approval {
  readonly prompt: string;
  readonly input: readonly string[];
  readonly required: readonly string[];
  /** A runtime name; the step's own by default. */
  readonly rewindTo: string;
}

export interface CommandCheck {
  readonly kind: 'command';
  readonly text: string;
  readonly sandbox?: false;
}

export interface CriticCheck {
  readonly kind: 'critic';
  /** As the `with` of `harness.run`. */
  readonly inputs: JsonObject;
  readonly sandbox?: false;
}

export type Check = CommandCheck | CriticCheck;

/** What a coding agent's work has to pass, and what happens if it does not. */
export interface Checks {
  readonly list: readonly Check[];
  readonly maxAttempts: number;
  readonly protect: readonly string[];
  readonly asksWhenStuck: boolean;
  readonly hasBaseline: boolean;
  readonly asksOnRedBaseline?: boolean;
}

/** Where a stream is copied to, besides its log. */
export interface Redirect {
  readonly path?: string;
  readonly artifact?: string;
}

/** What a sandbox allows beyond its defaults. Paths are as written. */
export interface SandboxSpec {
  readonly write: readonly string[];
  readonly read: readonly string[];
  /** Absent when the network is open. */
  readonly network?: readonly HostPattern[];
}

export type SandboxSetting = boolean | SandboxSpec;

export interface Step {
  /** The runtime name: unique in its document, and what status, logs and edges use. */
  readonly name: string;
  readonly id?: string;
  readonly description?: string;
  /** Every edge, by runtime name and without repeats: written ones first, then those of chains, routers and inference. */
  readonly depends: readonly string[];
  readonly body: StepBody;
  /** Where its commands or its coding agent run, if not on the host. */
  readonly container?: ContainerSpec | 'root';
  readonly workingDir?: string;
  readonly env: readonly EnvEntry[];
  readonly stdin?: string;
  readonly stdout: Redirect;
  readonly stderr: Redirect;
  /** Whether stdout and stderr share one log, by the step's `log_output` or else the root's. */
  readonly mergesLogs: boolean;
  readonly output: OutputSpec;
  readonly preconditions: readonly Condition[];
  readonly continueOn: ContinueOn;
  readonly retry?: RetryPolicy;
  readonly repeat?: RepeatPolicy;
  readonly checks?: Checks;
  /** 0 means no timeout. */
  readonly timeoutSec: number;
  /** Absent where the default applies, which depends on what the step launches. */
  readonly idleTimeoutSec?: number;
  /** Whether its coding agent continues the same conversation after a push-back. */
  readonly resumesSession?: boolean;
  readonly signalOnStop?: string;
  readonly sandbox?: SandboxSetting;
  readonly approval?: Approval;
  readonly mailOnError: boolean;
  readonly workerSelector?: Json;
}

export function isCodingAgent(step: Pick<Step, 'body'> | undefined): boolean {
  return step?.body.kind === 'action' && step.body.isCodingAgent === true;
}

/**
 * What the step asks as a human task, if it can be one. An agent's step is one while it waits for a person, unless it has an
 * approval gate to ask through.
 */
export function taskOf({ name, body, checks, approval }: Step): Pick<TaskBody, 'form' | 'pushBack'> | undefined {
  if (body.kind === 'task') return body;
  const asks = checks?.asksWhenStuck || checks?.asksOnRedBaseline;
  return asks && !approval ? { pushBack: { rewindTo: name, form: FEEDBACK_FORM } } : undefined;
}
