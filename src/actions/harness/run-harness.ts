import type { LaunchResult } from '../../process/launch.ts';
import { describeUnavailable, type UnavailableAgent } from '../../run/unavailable-agent.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { type ActionResult, AgentUnavailable, type Attempt } from '../action.ts';
import { tailSection } from '../command/messages.ts';
import { BudgetReached } from '../meter.ts';
import { askAgent } from './ask-agent.ts';
import { candidatesOf } from './candidates.ts';
import type { Candidate } from './invocation.ts';
import { loginOf } from './login.ts';
import { unknownFlags } from './mistyped-flags.ts';
import { answerIn } from './output-schema.ts';
import { promptFor } from './prompt.ts';
import { asProse } from './prose.ts';
import { missingBinary, noteAvailability, soonestAvailable } from './unavailable.ts';

/** A stop or a timeout. It is not the provider's failure, so no fallback is tried. */
class AgentInterrupted extends ExitFailure {}

/** Runs the step's provider, and then each fallback in turn until one succeeds. */
export async function runHarness(inputs: JsonObject, attempt: Attempt): Promise<ActionResult | undefined> {
  const candidates = candidatesOf(inputs, attempt.workflow.sections.harnesses);
  // The loader cannot check the flags of a provider that comes from a reference.
  const mistyped = candidates.flatMap(unknownFlags).find(({ isMistyped }) => isMistyped);
  if (mistyped) throw new Failure(`harness: ${mistyped.message}`);
  const stdin = String(inputs.stdin ?? '');
  const isArgument = candidates.some(({ provider }) => !provider.readsPrompt);
  const prompt = promptFor(String(inputs.prompt), attempt, isArgument ? stdin : undefined);
  const unavailable: UnavailableAgent[] = [];
  for (const [index, candidate] of candidates.entries()) {
    const next = candidates[index + 1];
    const own = withOwnSecrets(attempt, candidate);
    const request = { prompt: asProse(prompt, attempt.writtenInputs?.prompt, candidate), stdin };
    try {
      const limited = await attempt.logins.limitOn(loginOf(candidate, own));
      if (limited) unavailable.push(limited);
      if (limited) throw new Failure(describeUnavailable(limited));
      const result = await askAgent(candidate, request, next !== undefined, own);
      const agent = await noteAvailability(result, candidate, own);
      if (result.error === undefined) return { answer: result.stdout && answerIn(result.stdout, candidate, attempt) };
      if (agent) unavailable.push(agent);
      throw failureOf(result, candidate, agent, attempt);
    } catch (error) {
      const isFinal = error instanceof AgentInterrupted || error instanceof BudgetReached || attempt.signal.aborted;
      if (!(error instanceof Failure) || error instanceof AgentUnavailable || isFinal) throw error;
      if (!next) throw unavailable.length === candidates.length ? noAgentFailure(error, unavailable) : error;
      // An agent that never started has logged nothing, so log the reason.
      if (!(error instanceof ExitFailure)) attempt.stderr(`${error.message}\n`);
      attempt.stderr(
        `harness: attempt ${index + 1}/${candidates.length} with ${candidate.name} failed; ` +
          `trying fallback ${index + 2}/${candidates.length} with ${next.name}\n`,
      );
    }
  }
  return undefined;
}

/** A harness that extends a provider gets that provider's secrets too. */
function withOwnSecrets(attempt: Attempt, { name, provider }: Candidate): Attempt {
  const { scope, agentSecrets } = attempt;
  const secrets = [provider.extends ?? name, name].flatMap((agent) => [...(agentSecrets?.get(agent) ?? [])]);
  return { ...attempt, scope: { ...scope, variables: new Map([...scope.variables, ...secrets]) } };
}

function failureOf(
  result: LaunchResult,
  candidate: Candidate,
  agent: UnavailableAgent | undefined,
  attempt: Attempt,
): Failure {
  if (result.ending === 'not-started') {
    return new Failure(missingBinary(candidate.provider, attempt) ?? `harness: ${result.error}`);
  }
  if (result.ending !== 'exited') {
    return new AgentInterrupted(describe(result), result.ending === 'stopped' ? 124 : result.exitCode);
  }
  if (result.stderrTail !== '' && !result.stderrTail.endsWith('\n')) attempt.stderr('\n');
  if (result.stdoutTail.trim() !== '') attempt.stderr(`recent stdout (tail):\n${result.stdoutTail.trimEnd()}\n`);
  return new ExitFailure(`${agent ? `${describeUnavailable(agent)}: ` : ''}${describe(result)}`, result.exitCode);
}

/** The last agent's failure, after the reasons of those before it. */
function noAgentFailure(last: Failure, agents: readonly UnavailableAgent[]): Failure {
  const message = [...agents.slice(0, -1).map(describeUnavailable), last.message].join('; ');
  const agent = soonestAvailable(agents);
  return agent ? new AgentUnavailable(message, last instanceof ExitFailure ? last.exitCode : 1, agent) : last;
}

function describe({ error, stderrTail, stdoutTail }: LaunchResult): string {
  return `${error}${tailSection('recent stderr:', stderrTail)}${tailSection('recent stdout:', stdoutTail)}`;
}
