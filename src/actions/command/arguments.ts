import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Variables } from '../../values/scope.ts';
import { isPassable } from './environment.ts';
import type { CommandPlace } from './place.ts';

/** Why a text cannot go on a command line, worded to follow its name; nothing when it can. */
export function argumentProblem(text: string, place: Pick<CommandPlace, 'mask'>): string | undefined {
  if (text.includes('\0')) return 'holds a NUL character, which no command line can';
  if (!isPassable(text)) return 'is too long for a command line (128 KiB)';
  if (place.mask(text) !== text) return 'holds a secret, and other users of this machine can read a command line';
  return undefined;
}

/** Resolves words that go on a command line one by one. `field` names them in a failure. */
export async function resolveArguments(
  words: readonly string[],
  field: string,
  place: CommandPlace,
  host?: Variables,
): Promise<string[]> {
  const resolved: string[] = [];
  for (const word of words) {
    const text = word.includes('$') ? await resolveText(word, place.scope, { host }) : word;
    const problem = text === word ? undefined : argumentProblem(text, place);
    if (problem) {
      throw new Failure(`${field}: "${word}" ${problem}; let the program read it from its environment or from a file`);
    }
    resolved.push(text);
  }
  return resolved;
}
