import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { ExecutionContext } from '../action.ts';

/** Why a program cannot be started, if it cannot. The message is worded to follow its name. */
export function programProblem(program: string, context: ExecutionContext): string | undefined {
  if (program.includes('/')) {
    const state = stateOf(resolve(context.cwd, program));
    return state === 'executable' ? undefined : state;
  }
  return findProgram(program, context) ? undefined : "is not on the step's PATH";
}

/** The file that a launch of this program would run. */
export function findProgram(program: string, { cwd, scope }: ExecutionContext): string | undefined {
  return findOnPath(program, scope.variables.get('PATH') ?? scope.inherited.get('PATH') ?? '', cwd);
}

export function findOnPath(program: string, path: string, cwd: string): string | undefined {
  const dirs = program.includes('/') ? ['.'] : path.split(delimiter);
  return dirs.map((dir) => resolve(cwd, dir, program)).find((file) => stateOf(file) === 'executable');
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
