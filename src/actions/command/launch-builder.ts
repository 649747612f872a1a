import type { Command, Launch } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { insertIntoScript, insertIntoShell } from '../../values/shell/insert.ts';
import type { ShellOptions } from '../../values/shell/rewrite.ts';
import type { Step } from '../../workflow/step.ts';
import { argumentProblem } from './arguments.ts';
import { fitEnvironment } from './environment.ts';
import { excerpt } from './excerpt.ts';
import type { CommandPlace } from './place.ts';
import { chooseShell, type Language, languageOf, type Shell } from './shell.ts';
import { optionsBeforeText, quoted, scriptCommand, sourcing, textCommand } from './shell-command.ts';

/** Text with its references inserted. */
interface Inserted {
  readonly written: string;
  readonly text: string;
  readonly language: Language;
  /** The variables that stand in `text` for its references. */
  readonly values: Variables;
}

type Files = Record<string, string>;

interface TextOptions extends ShellOptions {
  readonly stopsOnError: boolean;
}

/** One shell for each text. */
export async function textLaunch(
  shell: Shell,
  texts: readonly string[],
  options: TextOptions,
  place: CommandPlace,
): Promise<Launch> {
  const entries: Inserted[] = [];
  for (const written of texts) {
    const entry = await insert(written, languageOf(shell), shell, options, place);
    if (options.oneLine && /[\r\n]/.test(entry.text)) {
      throw new Failure(`resolved command text of "${excerpt(written)}" contains a line break; write it as a script`);
    }
    entries.push(entry);
  }
  return assemble(entries, place, (text, files) => {
    const command = textCommand(shell, text, options.stopsOnError);
    if (!argumentProblem(command.args.at(-1) ?? '', place)) return command;
    const path = addFile(files, 'command', text, place);
    if (languageOf(shell) !== 'foreign') return textCommand(shell, sourcing(path), options.stopsOnError);
    return scriptCommand({ ...shell, args: optionsBeforeText(shell) }, path, false);
  });
}

/** A condition's or an `eval`'s command, in its owner's shell. Only its last exit status counts. */
export async function checkLaunch(text: string, step: Step | undefined, place: CommandPlace): Promise<Launch> {
  const shell = await chooseShell(step?.body.kind === 'run' ? step.body.shell : undefined, place);
  return textLaunch(shell, [text], { stopsOnError: false, oneLine: false, isCheck: true }, place);
}

/** Runs a script from a file: with `interpreter` if there is one, else with the shell. */
export async function scriptLaunch(
  shell: Shell,
  interpreter: Command | undefined,
  script: string,
  place: CommandPlace,
): Promise<Launch> {
  const entry = await insert(script, languageOf(interpreter ?? shell), shell, { oneLine: false }, place);
  return assemble([entry], place, (text, files) => {
    const path = addFile(files, 'script', text, place);
    if (interpreter) return { program: interpreter.program, args: [...interpreter.args, path] };
    return scriptCommand(shell, path, !shell.isStepsOwn);
  });
}

async function insert(
  written: string,
  language: Language,
  shell: Shell,
  options: ShellOptions,
  { scope }: CommandPlace,
): Promise<Inserted> {
  const plain = { written, text: written, language, values: new Map<string, string>() };
  if (!written.includes('$')) return plain;
  if (language !== 'foreign') return { ...plain, ...(await insertIntoShell(written, scope, options)) };
  // The shell decides this, so that under sh a Perl or PHP script keeps its own `$name`.
  return { ...plain, text: await insertIntoScript(written, scope, { expandsVariables: shell.family === 'other' }) };
}

function assemble(
  entries: readonly Inserted[],
  place: CommandPlace,
  commandFor: (text: string, files: Files) => Command,
): Launch {
  const { inherited, variables } = place.scope;
  const { env, withheld } = fitEnvironment(inherited, variables, ...entries.map((entry) => entry.values));
  const files: Files = {};
  const commands = entries.map((entry) => {
    const assignments = entry.language === 'foreign' ? '' : assignmentsFor(entry, env, withheld);
    // The prelude shares the text's first line, so that the shell's line numbers stay the author's.
    const prelude = assignments && `${sourcing(addFile(files, 'values', assignments, place))}; `;
    return commandFor(prelude + entry.text, files);
  });
  return { commands, cwd: place.cwd, env, ...(Object.keys(files).length > 0 && { files }) };
}

/**
 * Sets what the environment cannot bring to this text: what is too large, and a value whose name another entry of the
 * list took. `unset` drops any export, or the programs that the text starts would fail in their turn.
 */
function assignmentsFor(entry: Inserted, env: Launch['env'], withheld: Variables): string {
  const missing = new Map(withheld);
  for (const [name, value] of entry.values) {
    if (entry.language === 'isolated-sh' || env[name] !== value) missing.set(name, value);
  }
  let assignments = '';
  for (const [name, value] of missing) {
    if (!/^[A-Za-z_]\w*$/.test(name)) continue;
    if (!value.includes('\0')) assignments += `unset ${name}; ${name}=${quoted(value)}\n`;
    else if (entry.values.has(name) || new RegExp(`\\$\\{?#?${name}\\b`).test(entry.text)) {
      throw new Failure(
        `"${excerpt(entry.written)}" reads ${entry.values.has(name) ? 'a value that' : `$${name}, which`} holds a NUL ` +
          'character. No shell variable can hold one: pass the data in a file',
      );
    }
  }
  return assignments;
}

function addFile(files: Files, name: string, content: string, place: CommandPlace): string {
  const path = place.privatePath(`${name}-${Object.keys(files).length}`);
  files[path] = content;
  return path;
}
