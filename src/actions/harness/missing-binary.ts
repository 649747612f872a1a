import type { Workplace } from '../action.ts';
import { programProblem } from '../command/find-program.ts';
import type { Provider } from './providers.ts';

/** What to tell the user when a provider's CLI cannot start here; nothing when it can. */
export function missingBinary({ binary, install }: Provider, place: Workplace): string | undefined {
  const problem = programProblem(binary, place);
  if (!problem) return undefined;
  const remedy = binary.includes('/') ? 'Correct its path or its mode' : 'Install it and put it on PATH';
  return (
    `harness: failed to resolve binary "${binary}": it ${problem}. ` +
    `${install ? `Install it with \`${install}\`` : remedy}, or choose another coding agent in with.provider`
  );
}
