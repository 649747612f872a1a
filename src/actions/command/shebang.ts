import type { Command } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import { resolveConsts } from '../../values/references.ts';
import { insertIntoScript } from '../../values/shell/insert.ts';
import { argumentProblem } from './arguments.ts';
import type { CommandPlace } from './place.ts';

/** The interpreter that a script's first line names. Only the author's text, consts included, can open such a line. */
export async function shebangOf(script: string, place: CommandPlace): Promise<Command | undefined> {
  const { scope } = place;
  const opening = script.startsWith('${consts.') ? resolveConsts(script, scope.consts) : script;
  if (!opening.startsWith('#!')) return undefined;
  const line = opening.slice(2).split(/\r?\n/, 1)[0] ?? '';
  const resolved = line.includes('${') ? await insertIntoScript(line, scope, { expandsVariables: false }) : line;
  const problem = resolved === line ? undefined : argumentProblem(resolved, place);
  if (problem) throw new Failure(`shebang line ${problem}; let the script read the value from its environment`);
  return parseShebang(resolved);
}

/** `line` is what follows `#!`. */
export function parseShebang(line: string): Command {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let index = 0; index < line.length; index++) {
    const char = line.charAt(index);
    if (char === quote) quote = undefined;
    else if (char === '\\' && quote !== "'") {
      if (++index === line.length) throw new Failure('shebang line has a trailing unpaired backslash');
      word = (word ?? '') + line.charAt(index);
    } else if (!quote && (char === "'" || char === '"')) {
      quote = char;
      word ??= '';
    } else if (!quote && (char === ' ' || char === '\t')) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else word = (word ?? '') + char;
  }
  if (quote) throw new Failure(`shebang line has an unterminated ${quote === "'" ? 'single' : 'double'} quote`);
  const [program, ...args] = word === undefined ? words : [...words, word];
  if (!program) throw new Failure('shebang line has no interpreter command; write one after #!, such as /bin/sh');
  return { program, args };
}
