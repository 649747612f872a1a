import { processTable } from './process-table.ts';

/** `<pid>_<start>_<boot>`: names one process for all time, whatever later gets its id. Safe as part of a file name. */
export type ProcessId = string;

export function identify(pid: number, table = processTable): ProcessId {
  return `${pid}_${table.entry(pid)?.started ?? ''}_${table.bootId()}`;
}

export function pidOf(id: ProcessId): number {
  return Number.parseInt(id, 10);
}

export function isFromThisBoot(id: ProcessId, table = processTable): boolean {
  return id.split('_')[2] === table.bootId();
}

/** Only the operating system can say that a process is dead. One that is slow or suspended is alive. */
export function isAlive(id: ProcessId | undefined, table = processTable): boolean {
  if (!id || !isFromThisBoot(id, table)) return false;
  const entry = table.entry(pidOf(id));
  return entry !== undefined && !entry.isZombie && entry.started === id.split('_')[1];
}
