import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { withSpareDescriptor } from './spare-descriptor.ts';

export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Opaque. With the id it tells a process from a later one that got the same id. */
  readonly started: string;
  /** It has exited, and its parent has not collected it yet. */
  readonly isZombie: boolean;
}

/** What the operating system says of its processes. */
export interface ProcessTable {
  /** The process that asks. */
  readonly ownPid: number;
  entry(pid: number): ProcessEntry | undefined;
  all(): ProcessEntry[];
  /** The environment that a process began with, as one text; empty when it is not ours to read. */
  environment(pid: number): string;
  bootId(): string;
  /** Does nothing if the group has just emptied, or has made itself another user's. */
  signalGroup(group: number, signal: string): void;
}

type Reader = Omit<ProcessTable, 'ownPid' | 'signalGroup'>;

function readProc(path: string): string {
  try {
    return withSpareDescriptor(() => readFileSync(`/proc/${path}`, 'utf8'));
  } catch {
    return '';
  }
}

const procTable: Reader = {
  entry(pid: number): ProcessEntry | undefined {
    const stat = readProc(`${pid}/stat`);
    if (!stat) return undefined;
    // The program's name, in parentheses, may hold anything. The fields after it begin with the third.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    return { pid, parent: Number(parent), group: Number(group), started: fields[19] ?? '', isZombie: state === 'Z' };
  },
  all: (): ProcessEntry[] =>
    withSpareDescriptor(() => readdirSync('/proc')).flatMap(
      (name) => (/^\d+$/.test(name) && procTable.entry(Number(name))) || [],
    ),
  environment: (pid: number): string => readProc(`${pid}/environ`),
  bootId: (): string => readProc('sys/kernel/random/boot_id').trim(),
};

function ask(program: string, ...args: string[]): string {
  const env = { PATH: '/bin:/usr/bin:/sbin:/usr/sbin', LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync(program, args, { encoding: 'utf8', env }).stdout ?? '';
}

function askPs(...selection: string[]): ProcessEntry[] {
  const lines = ask('ps', ...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=').split('\n');
  return lines.flatMap((line) => {
    const [pid, parent, group, state, ...time] = line.trim().split(/\s+/);
    if (!state) return [];
    const started = time.join('').replaceAll(':', '');
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started, isZombie: state.startsWith('Z') };
  });
}

const psTable: Reader = {
  entry: (pid: number): ProcessEntry | undefined => askPs('-p', String(pid))[0],
  all: (): ProcessEntry[] => askPs('-A'),
  environment: (): string => '',
  bootId: (): string => ask('sysctl', '-n', 'kern.bootsessionuuid').trim(),
};

const reader = process.platform === 'linux' ? procTable : psTable;
let boot: string | undefined;

export const processTable: ProcessTable = {
  ...reader,
  ownPid: process.pid,
  bootId: (): string => (boot ??= reader.bootId()),
  signalGroup(group, signal): void {
    try {
      process.kill(-group, signal);
    } catch {
      // Nothing there is ours to end.
    }
  },
};
