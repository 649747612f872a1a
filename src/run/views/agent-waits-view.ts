import { timeText } from '../../values/time.ts';
import { type AgentWait, lostLogin, reasonOf, soonestLimit } from '../agent-waits.ts';

/** What a run or step shows while its coding agents cannot work, or its pull request is open. */
export interface AgentWaitsView {
  /** When it goes on by itself, and the usage limit that it waits for until then. */
  readonly resumesAt?: string;
  readonly resumeReason?: string;
  /** Present while it waits for this pull request. `resumeReason` then says what for. */
  readonly pullRequestUrl?: string;
  /** Says which agent is not logged in. It goes on after a retry. */
  readonly lostLogin?: string;
}

export function viewAgentWaits(waits: readonly AgentWait[]): AgentWaitsView | undefined {
  if (waits.length === 0) return undefined;
  const [limit, login] = [soonestLimit(waits), lostLogin(waits)];
  return {
    resumesAt: limit?.agent && timeText(limit.until),
    resumeReason: limit && reasonOf(limit),
    pullRequestUrl: waits.find(({ pullRequest }) => pullRequest)?.pullRequest?.url,
    lostLogin: login && reasonOf(login),
  };
}
