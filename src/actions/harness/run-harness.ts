import type { LaunchResult } from '../../process/launch.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';
import { tailSection } from '../command/launch-failure.ts';
import { findProvider, unknownProvider } from './find-provider.ts';
import { type Candidate, invocationOf, type Request } from './invocation.ts';
import { missingBinary } from './missing-binary.ts';
import { withPushBackBlock } from './push-back-block.ts';

/** An end that says nothing against the provider, so no other is tried. */
class CutShort extends ExitFailure {}

/** Puts the prompt to the step's provider and, while they fail, to each fallback in turn. */
export async function runHarness(inputs: JsonObject, attempt: Attempt): Promise<undefined> {
  const configs = [inputs, ...(Array.isArray(inputs.fallback) ? inputs.fallback.filter(isObject) : [])];
  const candidates = configs.map((config) => candidateOf(config, attempt.workflow.sections.harnesses));
  const request = {
    prompt: withPushBackBlock(String(inputs.prompt), attempt.feedback),
    stdin: String(inputs.stdin ?? ''),
  };
  for (const [index, candidate] of candidates.entries()) {
    const next = candidates[index + 1];
    try {
      return await ask(candidate, request, next !== undefined, attempt);
    } catch (error) {
      if (!next || !(error instanceof Failure) || error instanceof CutShort || attempt.signal.aborted) throw error;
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

function candidateOf(config: JsonObject, harnesses: Json | undefined): Candidate {
  const name = String(config.provider).trim();
  const provider = findProvider(name, harnesses);
  if (provider) return { name, provider, config };
  if (name.includes('${')) throw new Failure(`harness: unresolved provider template "${name}"; give it a value`);
  throw new Failure(`harness: ${unknownProvider(name, harnesses)}`);
}

async function ask(candidate: Candidate, request: Request, hasFallback: boolean, attempt: Attempt): Promise<undefined> {
  // The binary is not looked for first: a replay must make the same launches, whatever was installed meanwhile.
  const result = await attempt.launch(
    { ...invocationOf(candidate, request, attempt), cwd: attempt.cwd, env: processEnvironment(attempt.scope) },
    { hasFallback },
  );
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
