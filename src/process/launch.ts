import type { DialoguePlan } from './dialogues/dialogue.ts';
import type { AgentReport } from './readers/reader.ts';

export interface Command {
  /** A path, or a name to find on the `PATH` of the launch. */
  readonly program: string;
  readonly args: readonly string[];
}

/** One or more commands to run in turn, until one fails. They share everything below. */
export interface Launch {
  readonly commands: readonly Command[];
  /** Created if it is missing. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** The null device by default. */
  readonly stdin?: { readonly text: string } | { readonly file: string };
  /** For a coding agent whose events are read: its standard input stays open, and `stdin` is the first prompt. */
  readonly dialogue?: DialoguePlan;
  /** Where messages for a coding agent are posted. Unless its dialogue takes them, it is ended: by default, gently. */
  readonly inbox?: { readonly path: string; readonly kills?: boolean };
  /** Private files, by a path from `privatePath`, that exist for as long as the commands run. */
  readonly files?: Readonly<Record<string, string>>;
  /** Whatever the commands leave running is ended with them. By default it lives on. */
  readonly endsLeftovers?: boolean;
  /**
   * Whether it runs what an agent wrote, and so goes into the sandbox if the step has one. By default a coding agent's
   * launches do, and those of a step that sets `sandbox`.
   */
  readonly sandbox?: boolean;
  /** The coding agent's CLI that it runs, whose state and model service the sandbox provides. */
  readonly agent?: string;
  /** More directories that a sandbox lets it write. */
  readonly writes?: readonly string[];
}

/** How to reach what a launch's commands run in a container or over SSH. They are only clients, which pass on no signal. */
export interface Remote {
  readonly env: Readonly<Record<string, string>>;
  /** Tried in turn until one succeeds, with the signal's name as one more argument. */
  readonly signal: readonly Command[];
  /** Run after the launch, however it ended. They may be run twice. */
  readonly cleanUp: readonly Command[];
}

export interface LaunchResult {
  /** `interrupted`: it died with the machine or its keeper, and how it would have ended is unknown. */
  readonly ending: 'exited' | 'not-started' | 'timed-out' | 'stopped' | 'interrupted';
  /** It did not start because the spool could not be written. Nothing has happened, so it can be launched again. */
  readonly isUnnoted?: true;
  /** -1 after a signal, 1 when it never started or was interrupted, 124 after a timeout. */
  readonly exitCode: number;
  /** Why it failed, such as `exit status 3`. Absent exactly when every command exited with 0. */
  readonly error?: string;
  /** The last kilobyte of each stream. */
  readonly stdoutTail: string;
  readonly stderrTail: string;
  /** The whole of a stream, when it was asked for and fitted the limit. */
  readonly stdout?: string;
  readonly stderr?: string;
  /** A stream that was asked for, or the output file, went past the limit. */
  readonly overflowed?: boolean;
  /** What was written to the output file; `null` when that is not UTF-8. */
  readonly outputFile?: string | null;
  /** Present when a reader was named and stdout was its event stream. */
  readonly agent?: AgentReport;
  /** The agent had given its result and did not exit, so it was ended. That counts as an exit with 0. */
  readonly overstayed?: true;
  /** It was ended because it printed nothing for too long. That counts as an exit with 124. */
  readonly wasIdle?: true;
  /** The agent was ended because a message waits in its inbox. */
  readonly wasInterruptedToTell?: true;
  /** How many processes `endsLeftovers` ended. */
  readonly leftovers?: number;
  /** What the sandbox kept it from reaching, as entries of `sandbox.network`. */
  readonly refusedHosts?: readonly string[];
}
