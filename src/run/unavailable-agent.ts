import { timeText } from '../values/time.ts';
import type { Graph, StepNode } from './node.ts';
import { DIRECTOR } from './state.ts';

/** Why a coding agent cannot work at all, whatever it is asked. */
export interface Unavailability {
  readonly reason: 'not-installed' | 'not-logged-in' | 'usage-limit';
  /** When the limit is lifted, in milliseconds since the epoch, if the CLI says so. */
  readonly resetsAt?: number;
}

export interface UnavailableAgent extends Unavailability {
  readonly provider: string;
  /** At a usage limit: the key of its login, and when to try that again. */
  readonly login?: string;
  readonly retryAt?: number;
}

export function describeUnavailable({ provider, reason, resetsAt }: UnavailableAgent): string {
  if (reason !== 'usage-limit') return `${provider} is not ${reason === 'not-installed' ? 'installed' : 'logged in'}`;
  return `${provider} has reached a usage limit${resetsAt === undefined ? '' : `, which resets at ${timeText(resetsAt)}`}`;
}

/** The unavailable agent that made the step's last execution useless: its own, a child run's or a loop item's. */
export function unavailableAgentOf({ pass }: StepNode): UnavailableAgent | undefined {
  return pass.result?.unavailableAgent ?? (pass.loop && unavailableAgentIn(pass.loop.items));
}

/** An unavailable agent whose failure was tolerated counts only if no other agent did any work. */
export function unavailableAgentIn(graphs: readonly Graph[]): UnavailableAgent | undefined {
  const nodes = nodesOf(graphs);
  const stalled = nodes.filter(unavailableAgentOf);
  const fatal = stalled.find(
    ({ status, pass, graph }) => status === 'failed' && !pass.tolerated && !graph.nodes.has(DIRECTOR),
  );
  const decisive = fatal ?? (nodes.some(hasAgentWork) ? undefined : stalled[0]);
  return decisive && unavailableAgentOf(decisive);
}

function hasAgentWork({ pass: { result, loop } }: StepNode): boolean {
  if (loop) return nodesOf(loop.items).some(hasAgentWork);
  return result?.agentDirs !== undefined && !result.unavailableAgent;
}

function nodesOf(graphs: readonly Graph[]): StepNode[] {
  return graphs.flatMap(({ nodes }) => [...nodes.values()]);
}
