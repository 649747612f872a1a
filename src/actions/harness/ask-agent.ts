import { dirname } from 'node:path';
import type { LaunchResult } from '../../process/launch.ts';
import type { Attempt } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';
import { eventsOf, usageSourceOf, withEventFlags } from './events.ts';
import type { AgentRequest, Candidate } from './invocation.ts';
import { followUpOf, launchWithMessages } from './messages.ts';
import { schemaDelivery } from './output-schema.ts';
import { reportingOf } from './reporting.ts';
import { cliOf, withUnattendedFlags } from './unattended.ts';
import { withCheckPermissions } from './under-checks.ts';

const CARRY_ON = 'You were paused. Carry on with the task from where you stopped.';
const INTERRUPTED = 'Your work was interrupted, and your files are as you left them. Carry on with this task:';

/** Runs one coding agent, and runs it on for as long as messages wait for it. */
export async function askAgent(
  candidate: Candidate,
  request: AgentRequest,
  hasFallback: boolean,
  attempt: Attempt,
): Promise<LaunchResult> {
  for (let conversation: string | undefined; ; ) {
    const result = await startOrResume(candidate, request, hasFallback, attempt, conversation);
    conversation = await followUpOf(result, candidate, attempt);
    if (!conversation) return result;
  }
}

/** Where it can, this resumes a conversation that was interrupted, or that the step asks for. */
async function startOrResume(
  candidate: Candidate,
  request: AgentRequest,
  hasFallback: boolean,
  attempt: Attempt,
  followedUp: string | undefined,
): Promise<LaunchResult> {
  const { name } = candidate;
  const canResume = eventsOf(candidate)?.resume;
  const interrupted = followedUp ?? (canResume && attempt.interruptedConversation(name));
  if (interrupted || (canResume && attempt.step.resumesSession && (attempt.feedback || attempt.isRepeat))) {
    const conversation = interrupted || attempt.earlierConversation(name);
    const prompt = interrupted ? `${INTERRUPTED}\n\n${request.prompt}` : request.prompt;
    const result =
      conversation && (await launchAgent(candidate, { ...request, prompt, conversation }, hasFallback, attempt));
    if (!result) attempt.notice(`harness: ${name} has no earlier conversation to continue; starting afresh`);
    else if (neverOpenedConversation(result))
      attempt.notice(`harness: ${name} could not continue conversation ${conversation}; starting afresh`);
    else if (isTooLong(result))
      attempt.notice(`harness: conversation ${conversation} is too long for ${name} to continue; starting afresh`);
    else return result;
  }
  return launchAgent(candidate, request, hasFallback, attempt);
}

async function launchAgent(
  candidate: Candidate,
  request: AgentRequest,
  hasFallback: boolean,
  attempt: Attempt,
): Promise<LaunchResult> {
  const { meter, cwd, scope, questionFile } = attempt;
  const events = eventsOf(candidate);
  const usdLeft = await meter.admitAgent(usageSourceOf(candidate));
  const { flags, files } = schemaDelivery(candidate, attempt);
  const permitted = withCheckPermissions(attempt.isSandboxed ? withUnattendedFlags(candidate) : candidate, attempt);
  const { reading, ...reporting } = reportingOf(candidate, request.conversation, attempt);
  const writes = [questionFile, reading?.usageFile].flatMap((file) => (file === undefined ? [] : dirname(file)));
  const config = events ? { ...withEventFlags(permitted, events, usdLeft), ...flags, ...reporting.flags } : permitted;
  // Do not check for the binary first: a replay must make the same launches, whatever was installed meanwhile.
  const result = await launchWithMessages(candidate, config, request, attempt, (invocation) =>
    attempt.launch(
      {
        ...invocation,
        files,
        cwd,
        env: processEnvironment(scope),
        endsLeftovers: true,
        agent: cliOf(candidate),
        writes,
      },
      { hasFallback, reading },
    ),
  );
  noteEndedProcesses(result, candidate, attempt);
  if (result.ending === 'not-started' || (request.conversation && neverOpenedConversation(result))) return result;
  await meter.recordAgent(candidate.name, result);
  // It may have stopped at its cost cap, which must halt the run rather than be tolerated by `continue_on`.
  if (result.ending === 'exited' && result.error !== undefined) await meter.check();
  const conversation = result.agent?.isAtCap && usdLeft !== undefined && result.agent.conversation;
  if (!conversation || usageSourceOf(candidate).cap !== 'share' || result.ending !== 'exited') return result;
  attempt.notice(`harness: ${candidate.name} has used its share of the budget, and goes on with what the others left`);
  return launchAgent(candidate, { prompt: CARRY_ON, stdin: '', conversation }, hasFallback, attempt);
}

function noteEndedProcesses({ overstayed, leftovers }: LaunchResult, { name }: Candidate, attempt: Attempt): void {
  if (overstayed) attempt.notice(`harness: ${name} gave its result but did not exit, so it was ended`);
  if (leftovers)
    attempt.notice(
      `harness: ended ${leftovers} ${leftovers === 1 ? 'process' : 'processes'} that ${name} left running`,
    );
}

/** Whether the CLI exited before opening the conversation, and so did and spent nothing. */
function neverOpenedConversation({ ending, error, agent }: LaunchResult): boolean {
  return ending === 'exited' && error !== undefined && !agent?.conversation;
}

function isTooLong({ ending, agent }: LaunchResult): boolean {
  return ending === 'exited' && agent?.isTooLong === true;
}
