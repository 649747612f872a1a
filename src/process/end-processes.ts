import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, type ProcessId, pidOf } from './identity.ts';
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
export async function endProcesses(leader: ProcessId | undefined, mark: string, request: StopRequest): Promise<void> {
  const known = new Map<number, string>();
  const first = leader && isAlive(leader) ? processTable.entry(pidOf(leader)) : undefined;
  if (first) known.set(first.pid, first.started);
  const began = performance.now();
  let signalledAt = Number.NEGATIVE_INFINITY;
  for (;;) {
    const members = findMembers(known, mark);
    const elapsed = performance.now() - began;
    if (members.length === 0 || elapsed > request.graceMs + GIVE_UP_MS) return;
    if (elapsed >= request.graceMs && signalledAt >= 0) {
      signalAll(members, 'SIGKILL');
    } else if (elapsed - signalledAt >= RESEND_MS) {
      signalAll(members, request.signal);
      signalledAt = elapsed;
    }
    await sleep(POLL_MS);
  }
}

/** Adds to `known` as it goes, so that a process stays a member after its parent has died. */
function findMembers(known: Map<number, string>, mark: string): ProcessEntry[] {
  const live = processTable.all().filter((entry) => !entry.isZombie && entry.pid !== process.pid);
  const members = new Set(
    live.filter(({ pid, started }) => known.get(pid) === started || processTable.environment(pid).includes(mark)),
  );
  for (const member of members) {
    known.set(member.pid, member.started);
    for (const entry of live) if (entry.parent === member.pid || entry.group === member.group) members.add(entry);
  }
  return [...members];
}

/** A step begins a session, so every group with a member in it belongs to the step whole. */
function signalAll(members: readonly ProcessEntry[], signal: string): void {
  for (const group of new Set(members.map((member) => member.group))) {
    try {
      if (group > 1) process.kill(-group, signal);
    } catch {
      // The group has just emptied, or has made itself another user's.
    }
  }
}
