import { Failure } from '../../values/failure.ts';
import { commonFlags } from '../shared-flags.ts';
import { commands, unsupportedCommands } from '../table.ts';
import type { CommandSpec, FlagSpec } from './command-spec.ts';
import { Flags } from './flags.ts';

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
  const command = commandNamed(words);
  if (command) return parseFor(command, [...leading, ...words.slice(command.name.split(' ').length)]);
  if (unsupportedCommands.includes(words[0] ?? '')) {
    throw new Failure(`Dagu's command "${words[0]}" is unsupported; \`reprise --help\` lists the commands`);
  }
  (await import('./help.ts')).answerWithoutCommand(words);
  return undefined;
}

export function commandIn(argv: readonly string[]): CommandSpec | undefined {
  return commandNamed(splitLeadingFlags(argv, commonFlags)[1]);
}

function commandNamed(words: readonly string[]): CommandSpec | undefined {
  return commands.find(({ name }) => name.split(' ').every((part, index) => part === words[index]));
}

async function parseFor(command: CommandSpec, argv: readonly string[]): Promise<CommandLine | undefined> {
  const { given, args: leading, rest, unknown } = readWords(argv, command);
  if (unknown.length > 0) {
    (await import('./help.ts')).answerUnknownFlags(unknown, command);
    return undefined;
  }
  const { args, flags } = withRunId(command, command.rest ? leading : [...leading, ...(rest ?? [])], given);

  const context = flags.text('context') ?? 'local';
  if (context !== 'local') {
    throw new Failure(`${command.name} only supports the local context, so --context ${context} is unsupported`);
  }
  checkArguments(command, args);
  for (const { name, required } of command.flags) if (required) flags.required(name);
  return { command, args, rest, flags };
}

/** Reads a first argument `name:id` as `name --run-id id`, for a command that takes an existing run. */
function withRunId(
  command: CommandSpec,
  args: readonly string[],
  given: Words['given'],
): Pick<CommandLine, 'args' | 'flags'> {
  const flags = new Flags(given);
  const flag = command.flags.find(({ followsName }) => followsName)?.name;
  const [run, name, id] = /^([^:]+):([\w-]+)$/.exec(args[0] ?? '') ?? [];
  if (!flag || !name || !id) return { args, flags };
  if ((flags.text(flag) ?? id) !== id)
    throw new Failure(`${run} and --${flag} ${flags.text(flag)} name different runs`);
  return { args: [name, ...args.slice(1)], flags: new Flags(new Map([...given, [flag, [id]]])) };
}

function checkArguments({ name, args: expected, rest }: CommandSpec, args: readonly string[]): void {
  const missing = expected.find((arg, index) => arg.startsWith('<') && !args[index]?.trim());
  if (missing) throw new Failure(`${name} requires the argument ${missing}`);
  if (args.length <= expected.length || expected.at(-1)?.endsWith('...]')) return;
  const extra = args.slice(expected.length).join(' ');
  if (!rest)
    throw new Failure(
      `unexpected arguments: ${extra}${expected.length > 0 ? ' (text with spaces needs quotes, and so does a pattern)' : ''}`,
    );
  const place = expected.length > 0 ? ' after DAG definition' : '';
  throw new Failure(`unexpected arguments${place}: ${extra} (use '--' before ${rest})`);
}

function flagOf(word: string, flags: readonly FlagSpec[]): FlagSpec | undefined {
  const [written] = word.split('=', 1);
  return flags.find(({ name, short }) => written === `--${name}` || (short !== undefined && written === `-${short}`));
}

/** Sets apart the flags that stand before the command's name. */
function splitLeadingFlags(argv: readonly string[], flags: readonly FlagSpec[]): [string[], string[]] {
  let end = 0;
  for (let flag = flagOf(argv[0] ?? '', flags); flag; flag = flagOf(argv[end] ?? '', flags)) {
    end += flag.value && !argv[end]?.includes('=') ? 2 : 1;
  }
  return [argv.slice(0, end), argv.slice(end)];
}

interface Words extends Pick<CommandLine, 'args' | 'rest'> {
  /** The values of each flag, by its long name. */
  readonly given: ReadonlyMap<string, readonly string[]>;
  /** Flags that the command does not have, as typed. */
  readonly unknown: readonly string[];
}

/** Reads flags in every spelling that Dagu accepts: `--run-id id`, `-r=id`, `-qrid`, `--yes=false`. */
function readWords(argv: readonly string[], command: CommandSpec): Words {
  const words = { given: new Map<string, string[]>(), args: [] as string[], unknown: [] as string[] };
  const left = [...argv];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    if (word === '--') return { ...words, rest: left };
    const flag = flagOf(word, command.flags);
    const leading = flagOf(word.slice(0, 2), command.flags);
    if (flag) {
      const value = takeValue(flag, /=(.*)/s.exec(word)?.[1], left);
      if (value !== undefined) words.given.set(flag.name, [...(words.given.get(flag.name) ?? []), value]);
    } else if (leading) {
      left.unshift(word.slice(0, 2), leading.value ? word.slice(2) : `-${word.slice(2)}`);
    } else {
      refuseUnsupported(word, command);
      (/^-(?!$|\s|\.?\d)/.test(word) ? words.unknown : words.args).push(word);
    }
  }
  return words;
}

/** Takes the next word if the flag needs it. Nothing for a switch that is turned off. */
function takeValue(flag: FlagSpec, attached: string | undefined, left: string[]): string | undefined {
  if (!flag.value) return attached === undefined || isOn(attached, flag) ? '' : undefined;
  const value = attached ?? left.shift();
  if (value === undefined) throw new Failure(`flag needs an argument: --${flag.name}`);
  return value;
}

function isOn(value: string, flag: FlagSpec): boolean {
  if (!/^(true|t|1|false|f|0)$/i.test(value)) throw new Failure(`--${flag.name} takes true or false, not "${value}"`);
  return /^[t1]/i.test(value);
}

function refuseUnsupported(word: string, command: CommandSpec): void {
  const [written] = word.split('=', 1);
  for (const [name, feature] of Object.entries({ 'cpu-profile': 'profiling flag', ...command.unsupported })) {
    if (written === `--${name}`) throw new Failure(`--${name} is unsupported: Reprise has no ${feature}`);
  }
}
