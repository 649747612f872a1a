import { timeText } from '../../values/time.ts';
import { type AgentWait, lostLogin, soonestLimit } from '../agent-waits.ts';
import { describeUnavailable } from '../unavailable-agent.ts';

/** What a run or step shows while its coding agents cannot work. */
export interface AgentWaitsView {
  /** When it goes on by itself, and the usage limit that it waits for until then. */
  readonly resumesAt?: string;
  readonly resumeReason?: string;
  /** Says which agent is not logged in. It goes on after a retry. */
  readonly lostLogin?: string;
}

export function viewAgentWaits(waits: readonly AgentWait[]): AgentWaitsView | undefined {
  if (waits.length === 0) return undefined;
  const [limit, login] = [soonestLimit(waits), lostLogin(waits)];
  return {
    resumesAt: limit && timeText(limit.until),
    resumeReason: limit && describeUnavailable(limit.agent),
    lostLogin: login && describeUnavailable(login.agent),
  };
}
