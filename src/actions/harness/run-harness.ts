import type { LaunchResult } from '../../process/launch.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { tailSection } from '../command/launch-failure.ts';
import { BudgetReached } from '../meter.ts';
import { askAgent } from './ask-agent.ts';
import { candidatesOf } from './candidates.ts';
import type { Candidate } from './invocation.ts';
import { missingBinary } from './missing-binary.ts';
import { withPushBackBlock } from './push-back-block.ts';

/** An end that says nothing against the provider, so no other is tried. */
class CutShort extends ExitFailure {}

/** Puts the prompt to the step's provider and, while they fail, to each fallback in turn. */
export async function runHarness(inputs: JsonObject, attempt: Attempt): Promise<undefined> {
  const candidates = candidatesOf(inputs, attempt.workflow.sections.harnesses);
  const request = {
    prompt: withPushBackBlock(String(inputs.prompt), attempt.feedback),
    stdin: String(inputs.stdin ?? ''),
  };
  for (const [index, candidate] of candidates.entries()) {
    const next = candidates[index + 1];
    try {
      return judge(await askAgent(candidate, request, next !== undefined, attempt), candidate, attempt);
    } catch (error) {
      const isFinal = error instanceof CutShort || error instanceof BudgetReached || attempt.signal.aborted;
      if (!next || !(error instanceof Failure) || isFinal) throw error;
      // An agent that never ran has left no word of why in the log.
      if (!(error instanceof ExitFailure)) attempt.stderr(`${error.message}\n`);
      attempt.stderr(
        `harness: attempt ${index + 1}/${candidates.length} with ${candidate.name} failed; ` +
          `trying fallback ${index + 2}/${candidates.length} with ${next.name}\n`,
      );
    }
  }
  return undefined;
}

function judge(result: LaunchResult, candidate: Candidate, attempt: Attempt): undefined {
  if (result.error === undefined) return undefined;
  if (result.ending === 'not-started') {
    throw new Failure(missingBinary(candidate.provider, attempt) ?? `harness: ${result.error}`);
  }
  if (result.ending !== 'exited') {
    throw new CutShort(describe(result), result.ending === 'stopped' ? 124 : result.exitCode);
  }
  if (result.stderrTail !== '' && !result.stderrTail.endsWith('\n')) attempt.stderr('\n');
  if (result.stdoutTail.trim() !== '') attempt.stderr(`recent stdout (tail):\n${result.stdoutTail.trimEnd()}\n`);
  throw new ExitFailure(describe(result), result.exitCode);
}

function describe({ error, stderrTail, stdoutTail }: LaunchResult): string {
  return `${error}${tailSection('recent stderr:', stderrTail)}${tailSection('recent stdout:', stdoutTail)}`;
}
