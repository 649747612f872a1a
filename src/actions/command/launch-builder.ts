import type { Command, Launch } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import { AS_REQUIRED, resolveText } from '../../values/resolve.ts';
import type { Variables } from '../../values/scope.ts';
import { insertIntoScript, insertIntoShell } from '../../values/shell/insert.ts';
import type { ShellOptions } from '../../values/shell/rewrite.ts';
import type { Step } from '../../workflow/step.ts';
import { argumentProblem } from './arguments.ts';
import type { CommandContext } from './context.ts';
import { fitEnvironment } from './environment.ts';
import { excerpt } from './messages.ts';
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

type PrivateFiles = Record<string, string>;

interface TextOptions extends ShellOptions {
  readonly stopsOnError: boolean;
}

/** Builds a launch that runs each text in a shell of its own. */
export async function textLaunch(
  shell: Shell,
  texts: readonly string[],
  options: TextOptions,
  context: CommandContext,
): Promise<Launch> {
  const entries: Inserted[] = [];
  for (const written of texts) {
    const entry = await insert(written, languageOf(shell), shell, options, context);
    if (options.oneLine && /[\r\n]/.test(entry.text)) {
      throw new Failure(`resolved command text of "${excerpt(written)}" contains a line break; write it as a script`);
    }
    entries.push(entry);
  }
  return assemble(entries, context, (text, files) => {
    const command = textCommand(shell, text, options.stopsOnError);
    if (!argumentProblem(command.args.at(-1) ?? '', context)) return command;
    const path = addFile(files, 'command', text, context);
    if (languageOf(shell) !== 'foreign') return textCommand(shell, sourcing(path), options.stopsOnError);
    return scriptCommand({ ...shell, args: optionsBeforeText(shell) }, path, false);
  });
}

/** Builds the launch for a condition or an `eval`, in its owner's shell. Only the last exit status counts. */
export async function checkLaunch(text: string, step: Step | undefined, context: CommandContext): Promise<Launch> {
  // The shell would fail on an unresolved reference, and that would look like an unmet condition.
  await resolveText(text, context.scope, AS_REQUIRED);
  const shell = await chooseShell(step?.body.kind === 'run' ? step.body.shell : undefined, context);
  return textLaunch(shell, [text], { stopsOnError: false, oneLine: false, isCheck: true }, context);
}

/** Runs a script from a file: with `interpreter` if there is one, else with the shell. */
export async function scriptLaunch(
  shell: Shell,
  interpreter: Command | undefined,
  script: string,
  context: CommandContext,
): Promise<Launch> {
  const entry = await insert(script, languageOf(interpreter ?? shell), shell, { oneLine: false }, context);
  return assemble([entry], context, (text, files) => {
    const path = addFile(files, 'script', text, context);
    if (interpreter) return { program: interpreter.program, args: [...interpreter.args, path] };
    return scriptCommand(shell, path, !shell.isStepsOwn);
  });
}

async function insert(
  written: string,
  language: Language,
  shell: Shell,
  options: ShellOptions,
  { scope }: CommandContext,
): Promise<Inserted> {
  const plain = { written, text: written, language, values: new Map<string, string>() };
  if (!written.includes('$')) return plain;
  if (language !== 'foreign') return { ...plain, ...(await insertIntoShell(written, scope, options)) };
  // The shell decides this, so that under sh a Perl or PHP script keeps its own `$name`.
  return { ...plain, text: await insertIntoScript(written, scope, { expandsVariables: shell.family === 'other' }) };
}

function assemble(
  entries: readonly Inserted[],
  context: CommandContext,
  commandFor: (text: string, files: PrivateFiles) => Command,
): Launch {
  const { inherited, variables } = context.scope;
  const { env, withheld } = fitEnvironment(inherited, variables, ...entries.map((entry) => entry.values));
  const files: PrivateFiles = {};
  const commands = entries.map((entry) => {
    const assignments = entry.language === 'foreign' ? '' : assignmentsFor(entry, env, withheld);
    // The prelude shares the text's first line, so that the shell's line numbers stay the author's.
    const prelude = assignments && `${sourcing(addFile(files, 'values', assignments, context))}; `;
    return commandFor(prelude + entry.text, files);
  });
  return { commands, cwd: context.cwd, env, ...(Object.keys(files).length > 0 && { files }) };
}

/**
 * Shell assignments for values that the environment cannot carry: those too large, and those whose name another command
 * took. `unset` drops any export, or the programs that the text starts would fail to launch.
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

function addFile(files: PrivateFiles, name: string, content: string, context: CommandContext): string {
  const path = context.privatePath(`${name}-${Object.keys(files).length}`);
  files[path] = content;
  return path;
}
