import { isAlive, type ProcessId, pidOf } from './identity.ts';
import { type OperatingSystem, thisSystem } from './operating-system.ts';
import type { ProcessTable } from './process-table.ts';
import { type ProcessEntry, processTable } from './process-table.ts';

export interface StopRequest {
  readonly signal: string;
  /** How long the processes have before they are killed. */
  readonly graceMs: number;
}

export const KILL: StopRequest = { signal: 'SIGKILL', graceMs: 0 };

const RESEND_MS = 5000;
const POLL_MS = 20;
/** A process that outlasts SIGKILL this long is stuck in the kernel, or not ours to signal. */
const GIVE_UP_MS = 10_000;

/**
 * Ends a command and everything that it started, and returns when all of it is gone: its process group, descendants
 * that made groups of their own, and orphans that still carry its mark.
 */
export async function endProcesses(
  leader: ProcessId | undefined,
  mark: string,
  request: StopRequest,
  system = thisSystem,
): Promise<void> {
  const known = new Map<number, string>();
  const first = leader && isAlive(leader, system.processes) ? system.processes.entry(pidOf(leader)) : undefined;
  if (first) known.set(first.pid, first.started);
  await endMembers(known, mark, request, system);
}

/**
 * Ends what a command that has only just exited left running, and says how many processes that was. Its id still names
 * its group, since the system does not reuse that while the group has a member.
 */
export async function endLeftovers(leader: ProcessId, mark: string, request: StopRequest): Promise<number> {
  const group = processTable.all().filter((entry) => entry.group === pidOf(leader) && !entry.isZombie);
  const known = new Map(group.map(({ pid, started }) => [pid, started]));
  await endMembers(known, mark, request, thisSystem);
  return known.size;
}

async function endMembers(
  known: Map<number, string>,
  mark: string,
  request: StopRequest,
  { clock, processes }: OperatingSystem,
): Promise<void> {
  const began = clock.steady();
  let signalledAt = Number.NEGATIVE_INFINITY;
  for (;;) {
    const members = findMembers(processes, known, mark);
    const elapsed = clock.steady() - began;
    if (members.length === 0 || elapsed > request.graceMs + GIVE_UP_MS) return;
    if (elapsed >= request.graceMs && signalledAt >= 0) {
      signalAll(processes, members, 'SIGKILL');
    } else if (elapsed - signalledAt >= RESEND_MS) {
      signalAll(processes, members, request.signal);
      signalledAt = elapsed;
    }
    await clock.sleep(POLL_MS);
  }
}

/** Adds to `known` as it goes, so that a process stays a member after its parent has died. */
function findMembers(processes: ProcessTable, known: Map<number, string>, mark: string): ProcessEntry[] {
  const live = processes.all().filter((entry) => !entry.isZombie && entry.pid !== processes.ownPid);
  const members = new Set(
    live.filter(({ pid, started }) => known.get(pid) === started || processes.environment(pid).includes(mark)),
  );
  for (const member of members) {
    known.set(member.pid, member.started);
    for (const entry of live) if (entry.parent === member.pid || entry.group === member.group) members.add(entry);
  }
  return [...members];
}

/** A step begins a session, so every group with a member in it belongs to the step whole. */
function signalAll(processes: ProcessTable, members: readonly ProcessEntry[], signal: string): void {
  for (const group of new Set(members.map((member) => member.group))) {
    if (group > 1) processes.signalGroup(group, signal);
  }
}
