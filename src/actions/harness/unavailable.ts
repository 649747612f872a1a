import type { LaunchResult } from '../../process/launch.ts';
import type { UnavailableAgent } from '../../run/unavailable-agent.ts';
import type { Attempt, ExecutionContext } from '../action.ts';
import { programProblem } from '../command/find-program.ts';
import type { Candidate } from './invocation.ts';
import { loginOf } from './login.ts';
import type { AgentProvider } from './provider.ts';

/** Tells other runs what a launch has shown of its login's limit. Returns why the agent is unavailable, if it is. */
export async function noteAvailability(
  result: LaunchResult,
  candidate: Candidate,
  attempt: Attempt,
): Promise<UnavailableAgent | undefined> {
  const login = loginOf(candidate, attempt);
  if (result.error === undefined) {
    await attempt.logins.noteSuccess(login);
    return undefined;
  }
  const agent = unavailableAgent(result, candidate, attempt);
  return agent?.reason === 'usage-limit' ? attempt.logins.noteLimit({ ...agent, ...login }) : agent;
}

/** Judged by the CLI's events and exit, never by the agent's reply. */
function unavailableAgent(
  { ending, exitCode, stderrTail, agent }: LaunchResult,
  { name, provider }: Candidate,
  context: ExecutionContext,
): UnavailableAgent | undefined {
  if (ending === 'not-started' && missingBinary(provider, context)) return { provider: name, reason: 'not-installed' };
  if (ending !== 'exited') return undefined;
  if (agent?.unavailable) return { provider: name, ...agent.unavailable };
  const exit = provider.unavailableExits?.find(
    ({ code, stderr }) => code === exitCode && (stderr?.test(stderrTail) ?? true),
  );
  return exit && { provider: name, reason: exit.reason };
}

/** The agent likely to be available soonest. A usage limit resets by itself, so those come first. */
export function soonestAvailable(agents: readonly UnavailableAgent[]): UnavailableAgent | undefined {
  const limited = agents.filter(({ reason }) => reason === 'usage-limit');
  const loggedOut = agents.find(({ reason }) => reason === 'not-logged-in');
  return limited.toSorted((a, b) => (a.retryAt ?? 0) - (b.retryAt ?? 0))[0] ?? loggedOut ?? agents[0];
}

/** The error message for a provider whose CLI cannot be started, if it cannot. */
export function missingBinary({ binary, install }: AgentProvider, context: ExecutionContext): string | undefined {
  const problem = programProblem(binary, context);
  if (!problem) return undefined;
  const remedy = binary.includes('/') ? 'Correct its path or its mode' : 'Install it and put it on PATH';
  return (
    `harness: failed to resolve binary "${binary}": it ${problem}. ` +
    `${install ? `Install it with \`${install}\`` : remedy}, or choose another coding agent in with.provider`
  );
}
