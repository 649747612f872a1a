import { allowingLine } from '../values/hosts.ts';
import type { Sample } from './evidence.ts';

/** What one launch ran and was refused, for the review. A child run's is recorded in the runs above it too. */
export interface LaunchReport {
  readonly type: 'launch.reported';
  /** The launch's key. An adopted launch is reported again, and counts once. */
  readonly launch: string;
  /** The operation of this run during which it was made. */
  readonly operation: number;
  readonly step: string;
  readonly commands?: Sample<string>;
  readonly refusedHosts?: readonly string[];
}

export interface RoundLaunches {
  /** The shell commands that coding agents ran, in order, each cut to one line. */
  readonly commands: readonly { readonly step: string; readonly command: string }[];
  /** How many more they ran. */
  readonly unlistedCommands: number;
  /** What the sandbox kept a step from reaching, with the line of a workflow that would allow it. */
  readonly refusedHosts: readonly { readonly step: string; readonly host: string; readonly allow: string }[];
}

/** The launches between two operations. */
export function launchesBetween(reports: Iterable<LaunchReport>, after: number, before: number): RoundLaunches {
  const within = [...reports].filter(({ operation }) => operation > after && operation < before);
  const commands = within.flatMap(({ step, commands }) => commands?.first.map((command) => ({ step, command })) ?? []);
  const refused = within.flatMap(({ step, refusedHosts = [] }) =>
    refusedHosts.map((host) => [`${step} ${host}`, { step, host, allow: allowingLine([host]) }] as const),
  );
  return {
    commands,
    unlistedCommands: within.reduce((sum, report) => sum + (report.commands?.count ?? 0), 0) - commands.length,
    refusedHosts: [...new Map(refused).values()],
  };
}
