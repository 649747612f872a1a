import { Failure } from '../../values/failure.ts';
import { LIMITS, limitMessage } from '../../workflow/limits.ts';
import type { EnvEntry } from '../../workflow/step.ts';

/**
 * Resolves `env` in order into `variables`, from which `resolve` reads the earlier entries, and returns what it set.
 * The loader checks the same limit, but cannot know how long a param or an output will be.
 */
export async function resolveEnv(
  entries: readonly EnvEntry[],
  variables: { set(name: string, value: string): unknown },
  resolve: (text: string) => Promise<string>,
): Promise<[string, string][]> {
  const env: [string, string][] = [];
  let total = 0;
  for (const { name, value } of entries) {
    const tooLong = (): Failure => new Failure(`env ${name} ${limitMessage('env expansion')}`);
    // One entry alone can ask for more than a string can hold.
    const resolved = await resolve(value).catch((error: unknown) => {
      throw error instanceof RangeError ? tooLong() : error;
    });
    total += resolved.length;
    if (total > LIMITS['env expansion'].max) throw tooLong();
    variables.set(name, resolved);
    env.push([name, resolved]);
  }
  return env;
}
