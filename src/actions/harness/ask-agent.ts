import type { LaunchResult } from '../../process/launch.ts';
import type { Attempt } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';
import { eventsOf, spenderOf, withEventFlags } from './events.ts';
import { type Candidate, invocationOf, type Request } from './invocation.ts';

/** Puts the request to one coding agent: in the step's earlier conversation, if the step wants that and it still exists. */
export async function askAgent(
  candidate: Candidate,
  request: Request,
  hasFallback: boolean,
  attempt: Attempt,
): Promise<LaunchResult> {
  const { name } = candidate;
  if (attempt.step.resumesSession && attempt.feedback) {
    const conversation = eventsOf(candidate) && attempt.earlierConversation(name);
    const result = conversation && (await launchAgent(candidate, { ...request, conversation }, hasFallback, attempt));
    if (result && !isGone(result)) return result;
    attempt.notice(
      conversation
        ? `harness: ${name} could not continue conversation ${conversation}; starting afresh`
        : `harness: ${name} has no earlier conversation to continue; starting afresh`,
    );
  }
  return launchAgent(candidate, request, hasFallback, attempt);
}

async function launchAgent(
  candidate: Candidate,
  request: Request,
  hasFallback: boolean,
  attempt: Attempt,
): Promise<LaunchResult> {
  const { meter, cwd, scope } = attempt;
  const events = eventsOf(candidate);
  const usdLeft = await meter.admitAgent(spenderOf(candidate));
  const config = events ? withEventFlags(candidate.config, events, usdLeft) : candidate.config;
  // The binary is not looked for first: a replay must make the same launches, whatever was installed meanwhile.
  const result = await attempt.launch(
    { ...invocationOf({ ...candidate, config }, request, attempt), cwd, env: processEnvironment(scope) },
    { hasFallback, reader: events?.reader },
  );
  if (result.ending === 'not-started' || (request.conversation && isGone(result))) return result;
  await meter.recordAgent(candidate.name, result.agent);
  // It may have stopped at the cap that it was given, and that is no failure for `continue_on` to tolerate.
  if (result.ending === 'exited' && result.error !== undefined) await meter.check();
  return result;
}

/** The CLI gave up before it had opened the conversation, so it has done and spent nothing. */
function isGone({ ending, error, agent }: LaunchResult): boolean {
  return ending === 'exited' && error !== undefined && !agent?.conversation;
}
