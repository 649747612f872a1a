import type { Json, JsonObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import type { Containers } from './container.ts';
import type { ParamSet } from './params/param-set.ts';
import type { Condition, EnvEntry, SandboxSetting, ShellChoice, Step } from './step.ts';

export type HandlerKind = 'init' | 'success' | 'failure' | 'abort' | 'wait' | 'exit';

export interface SecretSource {
  readonly name: string;
  readonly provider: string;
  readonly key: string;
  readonly options: Variables;
  /** The one coding agent that gets it, in which case it is no variable of the run. */
  readonly agent?: string;
}

export interface RunRetryPolicy {
  readonly limit: number;
  readonly intervalSec: number;
  /** 1 when the interval is fixed. */
  readonly backoff: number;
  readonly maxIntervalSec: number;
}

/** The most that a run may spend, its children included. */
export interface Budget {
  readonly tokens?: number;
  readonly usd?: number;
}

/** The root `workspace`, as written. */
export interface WorkspaceSpec {
  readonly repo?: string;
  readonly base?: string;
  readonly branch?: string;
  readonly copy: readonly string[];
  readonly setup?: string;
}

/** An entry of an agent DAG's `tasks`. */
export interface Goal {
  readonly name: string;
  readonly description: string;
  readonly verify?: string;
}

/** One document of a workflow file: validated, with the base config and all defaults applied. */
export interface Workflow {
  readonly name: string;
  readonly description?: string;
  readonly group?: string;
  /** `key` or `key=value`, lower-cased. */
  readonly labels: readonly string[];
  /** A chain is a graph by the time that it has loaded. An agent DAG's steps end with `__agent__` and `ask_user`. */
  readonly type: 'graph' | 'agent';
  readonly steps: readonly Step[];
  /** Each step is named after its kind: `onInit`, `onSuccess` and so on. */
  readonly handlers: Readonly<Partial<Record<HandlerKind, Step>>>;
  /** The handlers that come from the base config, which a child run skips. */
  readonly baseHandlers: readonly HandlerKind[];
  readonly consts: Variables;
  readonly params: ParamSet;
  readonly env: readonly EnvEntry[];
  /** In reading order, with the implicit `.env`. */
  readonly dotenv: readonly string[];
  /** Whether `dotenv` lists `.env` explicitly, in which case coding agents get that file's values too. */
  readonly namesDotenv: boolean;
  readonly secrets: readonly SecretSource[];
  readonly shell: ShellChoice;
  /** Present if it uses any. */
  readonly containers?: Containers;
  readonly workingDir?: string;
  readonly sandbox?: SandboxSetting;
  readonly workspace?: WorkspaceSpec;
  readonly preconditions: readonly Condition[];
  readonly retry?: RunRetryPolicy;
  readonly budget?: Budget;
  /** For these three, 0 means none. */
  readonly timeoutSec: number;
  readonly delaySec: number;
  readonly maxActiveSteps: number;
  readonly cleanUpSec: number;
  readonly maxOutputSize: number;
  readonly restartWaitSec: number;
  readonly logDir?: string;
  /** `enabled` is the setting or, if there is none, whether the document uses the artifact directory. */
  readonly artifacts: { readonly enabled: boolean; readonly dir?: string };
  readonly retention: { readonly days: number } | { readonly runs: number };
  readonly queue?: string;
  readonly workerSelector?: Json;
  readonly goals: readonly Goal[];
  /** The root keys that an action or a service owns and has checked (`harnesses`, `llm`, `schedule`, `smtp`), as written. */
  readonly sections: Readonly<JsonObject>;
}

/** The documents of one file: its entry point, and the local child workflows by name. */
export interface WorkflowFile {
  readonly path: string;
  readonly entry: Workflow;
  readonly children: ReadonlyMap<string, Workflow>;
}
