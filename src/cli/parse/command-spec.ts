import type { Invocation } from '../invocation.ts';

export interface FlagSpec {
  readonly name: string;
  readonly short?: string;
  /** What help calls its value. A flag without one is a switch. */
  readonly value?: string;
  /** A flag without help is accepted but not listed. */
  readonly help?: string;
  readonly required?: boolean;
  /** Its value may also follow the command's first argument, as in `name:id`. */
  readonly followsName?: boolean;
}

/** Returns the exit code, or nothing for 0. */
export type Run = (call: Invocation) => Promise<number | undefined> | Promise<void>;

export interface CommandSpec {
  /** One word, or a group's and its own. */
  readonly name: string;
  /** A command without a summary is not listed. */
  readonly summary?: string;
  /** `<required>` and `[optional]` ones. The last may be `[several...]`. */
  readonly args: readonly string[];
  /** What it takes after `--`. For any other command, `--` only ends the flags. */
  readonly rest?: string;
  readonly flags: readonly FlagSpec[];
  /** Dagu's flags that Reprise refuses, each with the feature that it belongs to. */
  readonly unsupported?: Readonly<Record<string, string>>;
  /** The exit code for an error, such as a bad flag, where 1 means something else. */
  readonly errorExitCode?: number;
  /** See `Host.isService`. */
  readonly isService?: boolean;
  load(): Promise<Run>;
}

/** A command as the table writes it, where an empty list is left out. */
export type CommandEntry = Partial<CommandSpec> & Omit<CommandSpec, 'args' | 'flags'>;
