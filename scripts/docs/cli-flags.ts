import type { CommandSpec, FlagSpec } from '../../src/cli/parse/command-spec.ts';
import { commonFlags } from '../../src/cli/shared-flags.ts';
import { commands } from '../../src/cli/table.ts';
import { code, markdownTable, page } from './markdown.ts';

function flagsTable(flags: readonly FlagSpec[]): string[] {
  const rows = flags.flatMap(({ name, short, value, help, required }) => {
    const spelling = `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`;
    return help ? [[code(spelling), required ? `${help} (required)` : help]] : [];
  });
  return rows.length > 0 ? [markdownTable(['Flag', 'Meaning'], rows)] : [];
}

function section({ name, summary, args, rest, flags }: CommandSpec): string[] {
  if (!summary) return [];
  const usage = ['reprise', name, ...args, ...(rest ? [`[-- ${rest}]`] : [])].join(' ');
  const own = flags.filter((flag) => !commonFlags.includes(flag));
  return [`## ${code(name)}`, `${code(usage)}: ${summary}.`, ...flagsTable(own)];
}

export function cliFlagsPage(): string {
  return page(
    'Commands and flags',
    'the table of commands',
    'This is what `reprise <command> --help` prints. [Command line](cli.md) explains how the commands behave. Those that\nuse a home also take these flags:',
    ...flagsTable(commonFlags),
    ...commands.flatMap(section),
  );
}
