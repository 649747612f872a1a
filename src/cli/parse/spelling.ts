import { Failure } from '../../values/failure.ts';
import type { CommandSpec, FlagSpec } from './command-spec.ts';

function flagOf(word: string, flags: readonly FlagSpec[]): FlagSpec | undefined {
  const [written] = word.split('=', 1);
  return flags.find(({ name, short }) => written === `--${name}` || (short !== undefined && written === `-${short}`));
}

/** Sets apart the flags that stand before the command's name. */
export function splitLeadingFlags(argv: readonly string[], flags: readonly FlagSpec[]): [string[], string[]] {
  let end = 0;
  for (let flag = flagOf(argv[0] ?? '', flags); flag; flag = flagOf(argv[end] ?? '', flags)) {
    end += flag.value && !argv[end]?.includes('=') ? 2 : 1;
  }
  return [argv.slice(0, end), argv.slice(end)];
}

/** Rewrites what Dagu accepts and commander does not (`-r=id`, `--yes=false`), and sets apart what follows `--`. */
export function respell(argv: readonly string[], command: CommandSpec): { words: string[]; rest?: string[] } {
  const words: string[] = [];
  for (let index = 0; index < argv.length; index += 1) {
    const word = argv[index] ?? '';
    if (word === '--') return { words, rest: argv.slice(index + 1) };
    const flag = flagOf(word, command.flags);
    const attached = /=(.*)/s.exec(word)?.[1];
    if (!flag) {
      refuseUnsupported(word, command);
      words.push(word);
    } else if (flag.value) {
      const value = attached ?? argv[++index];
      if (value === undefined) throw new Failure(`flag needs an argument: --${flag.name}`);
      words.push(`--${flag.name}=${value}`);
    } else if (attached === undefined || isOn(attached, flag)) {
      words.push(`--${flag.name}`);
    }
  }
  return { words };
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
