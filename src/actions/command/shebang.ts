import type { Command } from '../../process/launch.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { resolveConsts } from '../../values/references.ts';
import { insertIntoScript } from '../../values/shell/insert.ts';
import { splitWords } from '../../values/words.ts';
import { argumentProblem } from './arguments.ts';
import type { CommandContext } from './context.ts';

/** The interpreter that a script's shebang names. The `#!` must be written out or come from a const. */
export async function shebangOf(script: string, context: CommandContext): Promise<Command | undefined> {
  const { scope } = context;
  const opening = script.startsWith('${consts.') ? resolveConsts(script, scope.consts) : script;
  if (!opening.startsWith('#!')) return undefined;
  const line = opening.slice(2).split(/\r?\n/, 1)[0] ?? '';
  const resolved = line.includes('${') ? await insertIntoScript(line, scope, { expandsVariables: false }) : line;
  const problem = resolved === line ? undefined : argumentProblem(resolved, context);
  if (problem) throw new Failure(`shebang line ${problem}; let the script read the value from its environment`);
  return parseShebang(resolved);
}

/** `line` is what follows `#!`. */
export function parseShebang(line: string): Command {
  const [program, ...args] = shebangWords(line);
  if (!program) throw new Failure('shebang line has no interpreter command; write one after #!, such as /bin/sh');
  return { program, args };
}

function shebangWords(line: string): string[] {
  try {
    return splitWords(line, ' \t');
  } catch (error) {
    const problem = messageOf(error);
    throw new Failure(`shebang line has ${problem.startsWith('u') ? 'an' : 'a'} ${problem}`);
  }
}
