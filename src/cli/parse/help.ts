import { Failure } from '../../values/failure.ts';
import { nearestName } from '../../workflow/source/suggest.ts';
import { print } from '../print/output.ts';
import { commands, groups } from '../table.ts';
import type { CommandSpec } from './command-spec.ts';

type Entry = readonly [term: string, description: string];

const ABOUT = 'A durable workflow engine for loops of coding agents, checks and people';
const HELP = 'display help for command';

/** For words that name no command. Prints the list of commands, or of a group's, if they ask for it, and else throws. */
export function answerWithoutCommand(words: readonly string[]): void {
  const group = groups.has(words[0] ?? '') ? words[0] : undefined;
  const [word, topic] = words.slice(group ? 1 : 0);
  if (word === undefined || words.some(isHelpFlag) || (word === 'help' && !topic)) print(listHelp(group));
  else if (word === 'help') print(topicHelp([...(group ? [group] : []), ...words.slice(group ? 2 : 1)]));
  else if (word.startsWith('-')) throw unknownFlag(word, []);
  else throw new Failure(`unknown command '${word}'${didYouMean(word, [...commandsIn(group).keys()])}`);
}

/** For flags that the command lacks. Prints its help if one of them asks for it, and else throws. */
export function answerUnknownFlags(flags: readonly string[], command: CommandSpec): void {
  const listed = command.flags.filter(({ help }) => help).map(({ name }) => name);
  if (!flags.some(isHelpFlag)) throw unknownFlag(flags[0] ?? '', listed);
  print(commandHelp(command));
}

function isHelpFlag(word: string): boolean {
  return word === '--help' || word === '-h';
}

function unknownFlag(word: string, known: readonly string[]): Failure {
  const name = /^--([^=]+)/.exec(word)?.[1];
  return new Failure(`unknown flag: ${word}${name ? didYouMean(name, [...known, 'help'], '--') : ''}`);
}

function didYouMean(word: string, known: readonly string[], prefix = ''): string {
  const nearest = nearestName(word, known);
  return nearest && nearest !== word ? `\n(Did you mean ${prefix}${nearest}?)` : '';
}

function topicHelp([first = '', second]: readonly string[]): string {
  const command = commands.find(({ name, summary }) => summary && (name === first || name === `${first} ${second}`));
  if (command) return commandHelp(command);
  if (groups.has(first) && !second) return listHelp(first);
  throw new Failure(`unknown help topic "${second ?? first}"`);
}

/** The summaries of a group's commands, or of the top level's, by the word that is typed next. */
function commandsIn(group?: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const { name, summary } of commands) {
    const [first = '', second = ''] = name.split(' ');
    if (summary && !group) found.set(first, groups.get(first) ?? summary);
    else if (summary && first === group) found.set(second, summary);
  }
  return found.set('help', HELP);
}

function listHelp(group?: string): string {
  const sections = { Options: [['-h, --help', HELP] as const], Commands: [...commandsIn(group)] };
  return page(group ? `${group} [options] [command]` : '<command> [flags]', groups.get(group ?? '') ?? ABOUT, sections);
}

function commandHelp({ name, summary = '', args, rest, flags }: CommandSpec): string {
  const options = flags.flatMap(({ name, short, value, help, required }): Entry[] => {
    const term = `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`;
    return help ? [[term, required ? `${help} (required)` : help]] : [];
  });
  const usage = [name, '[flags]', ...args, ...(rest ? [`[-- ${rest}]`] : [])].join(' ');
  return page(usage, summary, { Options: [...options, ['-h, --help', 'show this help']] });
}

function page(usage: string, about: string, sections: Readonly<Record<string, readonly Entry[]>>): string {
  const widest = Math.max(...Object.values(sections).flatMap((entries) => entries.map(([term]) => term.length)));
  const line = ([term, text]: Entry): string => `  ${term.padEnd(widest)}  ${wrapped(text, widest + 4)}`;
  const lists = Object.entries(sections).map(([title, entries]) => [`${title}:`, ...entries.map(line)].join('\n'));
  return [`Usage: reprise ${usage}`, wrapped(about, 0), ...lists].filter(Boolean).join('\n\n');
}

/** Breaks text that starts in column `indent` at the terminal's edge, unless that leaves it under 40 columns. */
function wrapped(text: string, indent: number): string {
  const width = (process.stdout.columns || 80) - indent;
  const lines = width < 40 ? null : text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g'));
  return lines?.join(`\n${' '.repeat(indent)}`) ?? text;
}
