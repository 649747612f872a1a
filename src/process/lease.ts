import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { machineClock } from './timer.ts';

// Between machines, a run belongs to its engine only while that holds a lease. The engine passes each renewal on through
// a file, so that steps end with the lease even if the engine is frozen, and any engine that adopts them can extend it.

export function writeLease(path: string, until: number): void {
  writeFileSync(`${path}.${process.pid}`, String(until), { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
}

export function leaseLeft(path: string): number {
  try {
    return Math.max(0, Number(readFileSync(path, 'utf8')) - machineClock()) || 0;
  } catch {
    return 0;
  }
}

/** Returns how to stop watching. */
export function onLeaseEnd(path: string, action: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const look = (): void => {
    const left = leaseLeft(path);
    if (left > 0) timer = setTimeout(look, left);
    else action();
  };
  look();
  return () => clearTimeout(timer);
}

export function isLapsed(until: number | undefined): boolean {
  return until !== undefined && machineClock() >= until;
}
