import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { ExecutionContext } from '../action.ts';

/** Why a program cannot be started, if it cannot. The message is worded to follow its name. */
export function programProblem(program: string, context: ExecutionContext): string | undefined {
  if (program.includes('/')) {
    const state = stateOf(resolve(context.cwd, program));
    return state === 'executable' ? undefined : state;
  }
  const path = context.scope.variables.get('PATH') ?? context.scope.inherited.get('PATH') ?? '';
  const isFound = path.split(delimiter).some((dir) => stateOf(resolve(context.cwd, dir, program)) === 'executable');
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
