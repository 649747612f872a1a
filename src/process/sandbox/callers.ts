import { readdirSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type ProcessEntry, processTable } from '../process-table.ts';
import { holdersOf, type PeerSocket, peerSocket } from '../socket-peer.ts';
import { SANDBOX_VARIABLE } from './presence.ts';

/** The kernel's table is read in pieces, so a row can be missed while others come and go. */
const LOOKUPS = 3;

/**
 * Whether a TCP connection comes from one of this user's sandboxes, or from a caller that has covered its tracks. Only
 * Linux says.
 */
export async function isFromSandbox(socket: Socket): Promise<boolean> {
  let peer: PeerSocket | 'elsewhere' | 'gone' = 'gone';
  for (let tries = 0; tries < LOOKUPS && typeof peer === 'string'; tries += 1) peer = await peerSocket(socket);
  if (typeof peer === 'string') return peer === 'gone';
  if (peer.user !== process.getuid?.()) return false;
  const processes = processTable.all().filter(({ isZombie }) => !isZombie);
  const inside = sandboxed(processes);
  // A sandbox that has ended since has closed its socket.
  if (inside.size === 0) return (await peerSocket(socket)) === 'gone';
  const holders = await holdersOf(peer);
  // A keeper connects only on behalf of a sandbox whose network is limited.
  if (holders.length > 0)
    return holders.some((pid) => inside.has(pid) || readProc(pid, 'cmdline').includes('/keeper.cjs\0'));
  // A process can hide its open files. The SSH daemon behind a tunnel does, and so could an agent.
  const hiding = processes.filter(({ pid }) => hidesFiles(pid));
  return hiding.length === 0 || hiding.some(({ pid }) => inside.has(pid));
}

/** The processes that carry a sandbox's variable, and all below them. A server inside one serves its own. */
function sandboxed(processes: readonly ProcessEntry[]): Set<number> {
  const own = `${SANDBOX_VARIABLE}=${process.env[SANDBOX_VARIABLE]}`;
  const isMark = (variable: string): boolean => variable.startsWith(`${SANDBOX_VARIABLE}=`) && variable !== own;
  const marked = processes.filter(({ pid }) => processTable.environment(pid).split('\0').some(isMark));
  const found = new Set(marked.map(({ pid }) => pid));
  // The loop also visits what it adds, and so reaches every generation.
  for (const member of found) for (const { pid, parent } of processes) if (parent === member) found.add(pid);
  return found;
}

function hidesFiles(pid: number): boolean {
  if (!readProc(pid, 'status').includes(`\nUid:\t${process.getuid?.()}\t`)) return false;
  try {
    readdirSync(`/proc/${pid}/fd`);
    return false;
  } catch {
    return true;
  }
}

function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
