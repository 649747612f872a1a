import { Failure } from '../../values/failure.ts';
import { type ResolveOptions, resolveText } from '../../values/resolve.ts';
import { holdsSecret } from '../../values/secrets.ts';
import type { CommandContext } from './context.ts';
import { isPassable } from './environment.ts';

/** Why a text cannot go on a command line, if it cannot. The message is worded to follow the text's name. */
export function argumentProblem(text: string, context: Pick<CommandContext, 'mask'>): string | undefined {
  return problemOf(text, context.mask(text) !== text);
}

function problemOf(text: string, isSecret: boolean): string | undefined {
  if (text.includes('\0')) return 'holds a NUL character, which no command line can';
  if (!isPassable(text)) return 'is too long for a command line (128 KiB)';
  if (isSecret) return 'holds a secret, and other users of this machine can read a command line';
  return undefined;
}

/** Resolves words that go on a command line one by one. `field` names them in a failure. */
export async function resolveArguments(
  words: readonly string[],
  field: string,
  context: CommandContext,
  options?: ResolveOptions,
): Promise<string[]> {
  const resolved: string[] = [];
  for (const word of words) {
    const text = word.includes('$') ? await resolveText(word, context.scope, options) : word;
    // Only declared secrets are refused. A credential found in a dotenv file is merely masked.
    const problem = text === word ? undefined : problemOf(text, holdsSecret(text, context.scope.secrets ?? new Map()));
    if (problem) {
      throw new Failure(`${field}: "${word}" ${problem}; let the program read it from its environment or from a file`);
    }
    resolved.push(text);
  }
  return resolved;
}
