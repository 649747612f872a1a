import type { Json } from '../values/json.ts';
import type { EnvEntry } from './step.ts';

export type PullPolicy = 'missing' | 'always' | 'never' | 'fallback';

export interface Healthcheck {
  /** `NONE`, `CMD` or `CMD-SHELL`, and what follows it. */
  readonly test: readonly string[];
  readonly interval?: string;
  readonly timeout?: string;
  readonly startPeriod?: string;
  readonly retries?: number;
}

/** A container to create from `image`, or the running one that `exec` names. With both, it is created if none runs. */
export interface ContainerSpec {
  readonly image?: string;
  readonly exec?: string;
  readonly name?: string;
  readonly user?: string;
  readonly workingDir?: string;
  readonly env: readonly EnvEntry[];
  /** Without its `-c`. Empty when none is named. */
  readonly shell: readonly string[];
  readonly pull: PullPolicy;
  readonly platform?: string;
  readonly volumes: readonly string[];
  readonly ports: readonly string[];
  readonly network?: string;
  /** It is stopped at the end, and not removed. */
  readonly isKept: boolean;
  readonly restart?: string;
  readonly startup: 'keepalive' | 'entrypoint' | 'command';
  readonly command: readonly string[];
  readonly entrypoint?: readonly string[];
  readonly waitsForHealth: boolean;
  readonly logPattern?: string;
  readonly healthcheck?: Healthcheck;
  /** More flags for the container engine's `create` and `exec`, from the API fields of `docker.run`. */
  readonly createFlags: readonly string[];
  readonly execFlags: readonly string[];
}

export interface ResourceLimits {
  readonly cpus?: number;
  readonly memoryBytes?: number;
}

/** What the containers of one workflow share. */
export interface Containers {
  /** The root `container`. */
  readonly root?: ContainerSpec;
  /** `registry_auths`, as written. */
  readonly logins?: Json;
  readonly limits: ResourceLimits;
}
