import { isObject } from '../../values/json.ts';
import { splitWords } from '../../values/words.ts';
import { fitsShape } from '../shapes/check-shape.ts';
import { runInputs } from '../shapes/inputs.ts';
import { type Field, isScalar } from '../source/field.ts';
import type { RunBody, ShellChoice } from '../step.ts';
import type { LoadContext, StepOperation } from './load-context.ts';

const LINE_BREAK = /[\r\n]/;

export function loadRunBody(
  { command, script, inputs }: StepOperation & { kind: 'run' },
  { root }: LoadContext,
): RunBody {
  const shell = loadStepShell(inputs, root);
  if (script) {
    if (script.text.trim() === '') script.error('step command is empty');
    const interpreter = command && interpreterOf(command);
    return { kind: 'run', form: 'script', texts: [script.text.trim()], shell, interpreter };
  }
  if (typeof command?.value === 'string' && LINE_BREAK.test(command.value)) {
    return { kind: 'run', form: 'script', texts: [command.value], shell };
  }
  return { kind: 'run', form: 'commands', texts: command ? loadCommands(command) : [], shell };
}

export function loadRootShell(root: Field): ShellChoice {
  const words = shellWords(root.get('shell'));
  const args = root.at('shell_args').texts();
  if (words.length > 0) return { words: [...words, ...args], packages: [] };
  return args.length > 0 ? { words, defaultShellArgs: args, packages: [] } : { words, packages: [] };
}

function loadCommands(command: Field): string[] {
  const texts = command.items().map((entry) => {
    const text = commandText(entry);
    if (text === undefined) entry.error('command array elements must be strings; put this one in quotes');
    else if (text.trim() !== '' && LINE_BREAK.test(text)) {
      entry.error('an entry of a run list must not contain a line break; write the step as one script');
    }
    return text?.trim();
  });
  if (texts.every((text) => text === '')) command.error('step command is empty');
  return texts.flatMap((text) => text || []);
}

/** YAML reads the unquoted entry `echo note: done` as a map with one key. */
export function commandText(entry: Field): string | undefined {
  if (entry.value === null || isScalar(entry)) return entry.text;
  const [pair, ...others] = isObject(entry.value) ? entry.entries() : [];
  if (!pair || others.length > 0) return undefined;
  const [key, value] = pair;
  return isScalar(value) || value.value === null ? `${key}: ${value.text}` : undefined;
}

function interpreterOf(command: Field): string[] | undefined {
  const [text = '', ...others] = loadCommands(command);
  if (others.length > 0) command.error('script cannot be used with a list of commands');
  return command.tryOrReport(() => splitWords(text));
}

function loadStepShell(inputs: Field, root: Field): ShellChoice {
  if (!fitsShape(inputs, runInputs, 'with')) return { words: [], packages: [] };
  const words = shellWords(inputs.get('shell'));
  const args = inputs.at('shell_args').texts();
  if (words.length === 0 && inputs.get('shell_args')) {
    inputs.at('shell_args').error('with.shell_args requires with.shell');
  }
  const chosen = words.length > 0 ? inputs.at('shell') : root.at('shell');
  if (/^\s*direct(\s|$)/.test(chosen.texts()[0] ?? '')) {
    chosen.error('shell "direct" cannot be used with run; use action: exec to run a program with no shell');
  }
  return { words: [...words, ...args], packages: inputs.at('shell_packages').texts() };
}

function shellWords(shell: Field | undefined): string[] {
  if (typeof shell?.value !== 'string') return shell?.texts() ?? [];
  return shell.tryOrReport(() => splitWords(shell.text)) ?? [];
}
