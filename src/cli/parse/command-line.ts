import { Command, CommanderError, Option } from 'commander';
import { Failure } from '../../values/failure.ts';
import { commonFlags } from '../shared-flags.ts';
import { commands, groups, unsupportedCommands } from '../table.ts';
import type { CommandSpec } from './command-spec.ts';
import { Flags } from './flags.ts';
import { respell, splitLeadingFlags } from './spelling.ts';

export interface CommandLine {
  readonly command: CommandSpec;
  readonly args: readonly string[];
  /** What followed `--`, if that was there. */
  readonly rest?: readonly string[];
  readonly flags: Flags;
}

/** Returns nothing when help was asked for, and has been printed. */
export function parseCommandLine(argv: readonly string[]): CommandLine | undefined {
  const [leading, words] = splitLeadingFlags(argv, commonFlags);
  if (words[0] === '--version') words[0] = 'version';
  const command = commands.find(({ name }) => name.split(' ').every((part, index) => part === words[index]));
  try {
    if (command) return parseFor(command, [...leading, ...words.slice(command.name.split(' ').length)]);
    if (unsupportedCommands.includes(words[0] ?? '')) {
      throw new Failure(`Dagu's command "${words[0]}" is unsupported; \`reprise --help\` lists the commands`);
    }
    const isBare = words.length === 0 || (words.length === 1 && groups.has(words[0] ?? ''));
    everyCommand().parse(isBare ? [...words, '--help'] : words, { from: 'user' });
    return undefined;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    if (error.code === 'commander.help') throw new Failure(`unknown help topic "${words.at(-1)}"`);
    throw new Failure(error.message.replace(/^error: /, '').replace(/^unknown option '(.*)'/, 'unknown flag: $1'));
  }
}

function parseFor(command: CommandSpec, argv: readonly string[]): CommandLine {
  const { words, rest } = respell(argv, command);
  const parser = describe(newParser(`reprise ${command.name}`), command);
  const given = new Map<string, string[]>();
  for (const { name } of command.flags) {
    parser.on(`option:${name}`, (value = '') => given.set(name, [...(given.get(name) ?? []), value]));
  }
  parser.parse(words, { from: 'user' });
  const args = command.rest ? parser.args : [...parser.args, ...(rest ?? [])];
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

function newParser(name: string): Command {
  return new Command(name).exitOverride().configureOutput({ writeErr: (): void => {} });
}

function describe(parser: Command, { summary = '', args, rest, flags }: CommandSpec): Command {
  const usage = ['[flags]', ...args, ...(rest ? [`[-- ${rest}]`] : [])].join(' ');
  parser.description(summary).usage(usage).helpOption('-h, --help', 'show this help').allowExcessArguments();
  for (const { name, short, value, help, required } of flags) {
    const spelling = `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`;
    parser.addOption(new Option(spelling, required ? `${help} (required)` : help).hideHelp(!help));
  }
  return parser;
}

/** Only help and a mistyped command need the whole tree. */
function everyCommand(): Command {
  const root = newParser('reprise')
    .description('A durable workflow engine for loops of coding agents, checks and people')
    .usage('<command> [flags]')
    .configureHelp({ subcommandTerm: (command): string => command.name() });
  for (const command of commands) {
    if (!command.summary) continue;
    const [first = '', second] = command.name.split(' ');
    const parent = root.commands.find((each) => each.name() === first) ?? root.command(first);
    describe(second ? parent.description(groups.get(first) ?? '').command(second) : parent, command);
  }
  return root;
}
