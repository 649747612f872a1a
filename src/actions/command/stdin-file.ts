import { Failure, messageOf } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Workplace } from '../action.ts';
import { resolvePath } from '../paths.ts';

/** The file that a step's `stdin` names. */
export async function stdinFile(written: string, place: Workplace): Promise<string> {
  const path = await resolveText(written, place.scope, { unresolved: 'fail-variables-too' }).catch((error: unknown) => {
    throw error instanceof Failure ? new Failure(`stdin: ${messageOf(error)}`) : error;
  });
  if (path.trim() === '') throw new Failure(`stdin "${written}" resolved to an empty path`);
  return resolvePath(path, place);
}
