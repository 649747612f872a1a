import type { Command } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import type { Shell } from './shell.ts';

/** The command line on which a shell runs a text. */
export function textCommand(shell: Shell, text: string, stopsOnError: boolean): Command {
  const { program, family } = shell;
  if (family === 'nix')
    return { program, args: [...nixOptions(shell), '--run', (stopsOnError ? 'set -e; ' : '') + text] };
  const options = optionsBeforeText(shell);
  return { program, args: [...(stopsOnError ? withErrorExit(shell, options) : options), '-c', text] };
}

/** The command line on which a shell runs a file. */
export function scriptCommand(shell: Shell, path: string, stopsOnError: boolean): Command {
  if (shell.family === 'nix') return textCommand(shell, sourcing(path), stopsOnError);
  const conflict = shell.family === 'sh' ? shell.args.find((arg) => /^-[A-Za-z]*[cs][A-Za-z]*$/.test(arg)) : undefined;
  if (conflict) {
    throw new Failure(
      `script form cannot be used with shell argument "${conflict}"; remove it, or write the command on one line`,
    );
  }
  return { program: shell.program, args: [...(stopsOnError ? withErrorExit(shell, shell.args) : shell.args), path] };
}

/** The shell's arguments without the `-c` that an author may have put last. */
export function optionsBeforeText({ program, args, family }: Shell): readonly string[] {
  const joined = args.find((arg) => (family === 'sh' ? /^-[A-Za-z]*c/ : /^-c/).test(arg) && arg !== '-c');
  if (joined) throw new Failure(`shell "${program}" needs -c as a separate shell argument, not inside "${joined}"`);
  return withoutFinal('-c', program, args);
}

/** Shell text that runs a file in the shell itself. */
export function sourcing(path: string): string {
  return `. ${quoted(path)}`;
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function withErrorExit({ family }: Shell, args: readonly string[]): readonly string[] {
  return family === 'sh' && !args.includes('-e') ? [...args, '-e'] : args;
}

function nixOptions({ program, args, packages }: Shell): string[] {
  if (args.some((arg) => arg.startsWith('--run='))) {
    throw new Failure(`shell "${program}" needs --run as a separate shell argument, with nothing after it`);
  }
  const options = [...withoutFinal('--run', program, args), ...packages.flatMap((name) => ['-p', name])];
  return args.includes('--pure') || args.includes('--impure') ? options : [...options, '--pure'];
}

function withoutFinal(option: string, program: string, args: readonly string[]): readonly string[] {
  const first = args.indexOf(option);
  if (first === -1) return args;
  if (first !== args.lastIndexOf(option)) throw new Failure(`shell "${program}" takes only one ${option} argument`);
  if (first !== args.length - 1) {
    throw new Failure(
      `shell "${program}" needs ${option} to be final among its arguments, since the command follows it`,
    );
  }
  return args.slice(0, -1);
}
