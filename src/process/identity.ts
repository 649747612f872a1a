import { processTable } from './process-table.ts';

/** `<pid>_<start>_<boot>`: names one process for all time, whatever later gets its id. Safe as part of a file name. */
export type ProcessId = string;

let boot: string | undefined;

function bootId(): string {
  boot ??= processTable.bootId();
  return boot;
}

export function identify(pid: number): ProcessId {
  return `${pid}_${processTable.entry(pid)?.started ?? ''}_${bootId()}`;
}

export function pidOf(id: ProcessId): number {
  return Number.parseInt(id, 10);
}

export function isFromThisBoot(id: ProcessId): boolean {
  return id.split('_')[2] === bootId();
}

/** Only the operating system can say that a process is dead. One that is slow or suspended is alive. */
export function isAlive(id: ProcessId | undefined): boolean {
  if (!id || !isFromThisBoot(id)) return false;
  const entry = processTable.entry(pidOf(id));
  return entry !== undefined && !entry.isZombie && entry.started === id.split('_')[1];
}
