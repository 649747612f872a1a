import { Failure } from '../../values/failure.ts';
import { commonFlags } from '../shared-flags.ts';
import { commands, groups, unsupportedCommands } from '../table.ts';
import type { CommandSpec } from './command-spec.ts';
import { Flags } from './flags.ts';
import { readWords, splitLeadingFlags } from './spelling.ts';

export interface CommandLine {
  readonly command: CommandSpec;
  readonly args: readonly string[];
  /** What followed `--`, if that was there. */
  readonly rest?: readonly string[];
  readonly flags: Flags;
}

/** Returns nothing when help was asked for, and has been printed. */
export async function parseCommandLine(argv: readonly string[]): Promise<CommandLine | undefined> {
  const [leading, words] = splitLeadingFlags(argv, commonFlags);
  if (words[0] === '--version') words[0] = 'version';
  const command = commands.find(({ name }) => name.split(' ').every((part, index) => part === words[index]));
  if (command) return parseFor(command, [...leading, ...words.slice(command.name.split(' ').length)]);
  if (unsupportedCommands.includes(words[0] ?? '')) {
    throw new Failure(`Dagu's command "${words[0]}" is unsupported; \`reprise --help\` lists the commands`);
  }
  const isBare = words.length === 0 || (words.length === 1 && groups.has(words[0] ?? ''));
  (await import('./help.ts')).helpWith(isBare ? [...words, '--help'] : words);
  return undefined;
}

async function parseFor(command: CommandSpec, argv: readonly string[]): Promise<CommandLine | undefined> {
  const { given, args: leading, rest, unknown } = readWords(argv, command);
  if (unknown.length > 0) {
    (await import('./help.ts')).helpWith(unknown, command);
    return undefined;
  }
  const args = command.rest ? leading : [...leading, ...(rest ?? [])];
  const flags = new Flags(given);

  const context = flags.text('context') ?? 'local';
  if (context !== 'local') {
    throw new Failure(`${command.name} only supports the local context, so --context ${context} is unsupported`);
  }
  checkArguments(command, args);
  for (const { name, required } of command.flags) if (required) flags.required(name);
  return { command, args, rest, flags };
}

function checkArguments({ name, args: expected, rest }: CommandSpec, args: readonly string[]): void {
  const missing = expected.find((arg, index) => arg.startsWith('<') && !args[index]?.trim());
  if (missing) throw new Failure(`${name} requires the argument ${missing}`);
  if (args.length <= expected.length) return;
  const extra = args.slice(expected.length).join(' ');
  if (!rest) throw new Failure(`unexpected arguments: ${extra}`);
  const place = expected.length > 0 ? ' after DAG definition' : '';
  throw new Failure(`unexpected arguments${place}: ${extra} (use '--' before ${rest})`);
}
