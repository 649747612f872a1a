import { Command, CommanderError, Option } from 'commander';
import { Failure } from '../../values/failure.ts';
import { commands, groups } from '../table.ts';
import type { CommandSpec } from './command-spec.ts';

/** For words that name no command, or flags that `command` lacks. Prints help if they ask for it, and else throws. */
export function helpWith(words: readonly string[], command?: CommandSpec): void {
  const parser = command ? describe(newParser(`reprise ${command.name}`), command) : everyCommand();
  try {
    parser.parse(words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    if (error.code === 'commander.help') throw new Failure(`unknown help topic "${words.at(-1)}"`);
    throw new Failure(error.message.replace(/^error: /, '').replace(/^unknown option '(.*)'/, 'unknown flag: $1'));
  }
  throw new Failure(`unknown command or flag: ${words.join(' ')}`);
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
