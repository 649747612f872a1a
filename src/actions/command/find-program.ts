import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Workplace } from '../action.ts';

/** Why a program cannot start in this place, worded to follow its name; nothing when it can. */
export function programProblem(program: string, place: Workplace): string | undefined {
  if (program.includes('/')) {
    const state = stateOf(resolve(place.cwd, program));
    return state === 'executable' ? undefined : state;
  }
  const path = place.scope.variables.get('PATH') ?? place.scope.inherited.get('PATH') ?? '';
  const isFound = path.split(delimiter).some((dir) => stateOf(resolve(place.cwd, dir, program)) === 'executable');
  return isFound ? undefined : "is not on the step's PATH";
}

function stateOf(path: string): 'executable' | 'is not executable' | 'does not exist' {
  try {
    if (!statSync(path).isFile()) return 'is not executable';
  } catch {
    return 'does not exist';
  }
  try {
    accessSync(path, constants.X_OK);
    return 'executable';
  } catch {
    return 'is not executable';
  }
}
