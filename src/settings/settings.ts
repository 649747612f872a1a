import type { Json } from '../values/json.ts';
import type { WorkerSettings } from './worker-settings.ts';

/** Absolute paths. */
export interface Paths {
  readonly configFile: string;
  readonly baseConfig: string;
  /** The workflows directory, then the second one if it is set. */
  readonly workflowDirs: readonly [string, ...string[]];
  /** The database, spools, work directories and evidence. In a Dagu home it holds no file of Dagu's. */
  readonly data: string;
  readonly logs: string;
  readonly artifacts: string;
  readonly wiki?: string;
  /** Where Dagu may have flagged these workflows as suspended. They are only read. */
  readonly suspendFlags: readonly string[];
}

/** Flags over variables over `config.yaml` over defaults. */
export interface Settings {
  readonly paths: Paths;
  /** The variables that make another `reprise` process, with any `HOME`, find these same settings. */
  readonly locator: Readonly<Record<string, string>>;
  /** Without one, the store is a SQLite file in `paths.data`. */
  readonly databaseUrl?: string;
  /** Where the locator says that the URL is, if `config.yaml` does not have it. */
  readonly databaseUrlFile?: string;
  /** Whether a workflow with no `worker_selector` runs on a worker. */
  readonly isDistributed: boolean;
  readonly worker: WorkerSettings;
  readonly defaultShell?: string;
  readonly envPassthrough: readonly string[];
  readonly envPassthroughPrefixes: readonly string[];
  readonly queuesEnabled: boolean;
  /** The declared queues. Any other runs one at a time. */
  readonly queueLimits: ReadonlyMap<string, number>;
  readonly scheduler: {
    /** That of its health endpoint; 0 is none. */
    readonly port: number;
    /** How long an automatic retry may be overdue and still be made. */
    readonly retryWindowMs: number;
  };
  readonly recursiveDiscovery: boolean;
  readonly discoversSymlinks: boolean;
  readonly logFormat: 'text' | 'json';
  readonly timeZone?: string;
  /** As written. */
  readonly notifications?: Json;
  readonly encryptionKey?: string;
  readonly vault: { readonly address?: string; readonly token?: string };
  /** What the user should hear of once: settings that are ignored, and why. */
  readonly notices: readonly string[];
}
