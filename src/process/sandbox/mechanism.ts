import type { HostPattern } from '../../values/hosts.ts';
import { diskFiles } from '../files.ts';
import type { Command } from '../launch.ts';
import type { OpenState } from './agent-state.ts';
import type { Gateway } from './gateway.ts';
import type { AgentState, Policy, Rule } from './policy.ts';

/** One launch, for an operating system's mechanism to confine. */
export interface Confinement {
  readonly policy: Policy;
  /** The policy's rules, with those for the launch's own files. */
  readonly rules: readonly Rule[];
  readonly state: readonly (AgentState & OpenState)[];
  /** The policy's hosts, with the services that the agent's settings name. Absent when the network is open. */
  readonly network?: readonly HostPattern[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** A private directory outside the sandbox, which goes with the launch. */
  readonly scratch: string;
  /** A file that the sandbox must write to once it is set up, just before it runs the command. */
  readonly started: string;
  openGateway(allows: (host: string, port: number) => boolean): Promise<Gateway>;
  /** Runs when the launch has ended, before whatever was opened earlier is closed. */
  onClose(cleanUp: () => void): void;
  /** Writes a line to the step's stderr. */
  log(message: string): void;
}

export interface Confined {
  /** What the command is to be appended to. */
  readonly prefix: Command;
  readonly env: Readonly<Record<string, string>>;
}

/** The variables that send caches to the run's own directory, and the rules that let them be written there. */
export function redirectCaches(caches: Policy['caches']): { env: Record<string, string>; rules: Rule[] } {
  const movable = caches.flatMap(({ variable, fallback }) => (variable ? { variable, fallback } : []));
  for (const { fallback } of movable) diskFiles.makeDir(fallback);
  return {
    env: Object.fromEntries(movable.map(({ variable, fallback }) => [variable, fallback])),
    rules: movable.map(({ fallback }) => ({ path: fallback, access: 'write' })),
  };
}
