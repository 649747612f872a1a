import type { KeeperProcess } from '../../process/spawn-keeper.ts';
import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Variables } from '../../values/scope.ts';

/** The scripts of the built command, by absolute path. */
export interface Program {
  readonly entry: string;
  readonly keeper: string;
  /** Names this build of the command. */
  readonly build: string;
  /** A keeper that was started ahead, to boot while the engine loads. */
  readonly bootingKeeper?: KeeperProcess;
  /** Turns off V8's optimising compiler, for a command that would end before it paid. */
  readonly stopOptimising?: () => void;
}

/** The hidden command that `ensureCarriedOn` starts. It takes a run's key, and calls `carryOn`. */
export const CARRY_ON_COMMAND = 'carry-on';

/** The hidden command that sends spans to a collector. It reads the runs to follow from its stdin. */
export const EXPORT_TRACES_COMMAND = 'export-traces';

export interface LogEntry {
  readonly at: number;
  readonly level: 'info' | 'warn' | 'error';
  /** Masked. */
  readonly message: string;
  /** `name:id` */
  readonly run?: string;
}

export interface Observer {
  log?(entry: LogEntry): void;
  /** After each commit of a run that this process drives, children too. The state holds secrets in the clear. */
  progress?(state: RunState, events: readonly RunEvent[]): void;
}

/** What a workflow needs before there is a store: to be found, loaded and resolved. */
export interface Host {
  readonly settings: Settings;
  /** The environment of this process, without `serverSecrets`. */
  readonly variables: Variables;
  readonly serverSecrets?: Variables;
  readonly cwd: string;
  /** It serves others, as a server or a scheduler does, so its directory does not decide what a name means. */
  readonly isService?: boolean;
  /** Under `reprise test`: what the case gives in place of secret providers, and over the root run's `env`. */
  readonly test?: { readonly secrets: Variables; readonly env: Variables };
}
