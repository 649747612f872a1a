import type { OwnPrices } from '../run/price.ts';
import type { Json } from '../values/json.ts';
import type { WorkerSettings } from './worker-settings.ts';

/** Absolute paths. */
export interface Paths {
  readonly configFile: string;
  readonly baseConfig: string;
  /** The workflows directory, then the second one if it is set. */
  readonly workflowDirs: readonly [string, ...string[]];
  /** The repositories that the user has added. */
  readonly repositories: readonly string[];
  /** The home's own `dags/`, which is the workflows directory unless another is set. */
  readonly homeWorkflows: string;
  /** The database, spools, work directories and evidence. In a Dagu home it holds no file of Dagu's. */
  readonly data: string;
  readonly logs: string;
  readonly artifacts: string;
  readonly wiki?: string;
  /** Where Dagu may have flagged these workflows as suspended. They are only read. */
  readonly suspendFlags: readonly string[];
}

/** The effective settings. Precedence: flags, then variables, then `config.yaml`, then defaults. */
export interface Settings {
  readonly paths: Paths;
  /** The variables that make another `reprise` process, with any `HOME`, find these same settings. */
  readonly locator: Readonly<Record<string, string>>;
  /** Without one, the store is a SQLite file in `paths.data`. */
  readonly databaseUrl?: string;
  /** The file through which child processes get the URL, if `config.yaml` does not have it. */
  readonly databaseUrlFile?: string;
  /** Whether a workflow with no `worker_selector` runs on a worker. */
  readonly isDistributed: boolean;
  readonly worker: WorkerSettings;
  readonly defaultShell?: string;
  readonly containerRuntime?: 'docker' | 'podman';
  readonly envPassthrough: readonly string[];
  readonly envPassthroughPrefixes: readonly string[];
  readonly queuesEnabled: boolean;
  /** The declared queues. Any other runs one at a time. */
  readonly queueLimits: ReadonlyMap<string, number>;
  readonly scheduler: {
    /** The port of its health endpoint. 0 disables it. */
    readonly port: number;
    /** How long an automatic retry may be overdue and still be made. */
    readonly retryWindowMs: number;
  };
  readonly recursiveDiscovery: boolean;
  readonly discoversSymlinks: boolean;
  readonly usdPerDay?: number;
  readonly prices: OwnPrices;
  readonly logFormat: 'text' | 'json';
  readonly timeZone?: string;
  /** The `notifications` block, not yet validated. */
  readonly notifications?: Json;
  readonly encryptionKey?: string;
  readonly forgeWebhookSecret?: string;
  readonly vault: { readonly address?: string; readonly token?: string };
  /** Warnings to show once, about settings that are ignored. */
  readonly notices: readonly string[];
}
