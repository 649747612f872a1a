import { join } from 'node:path';
import { systemClock } from './clock.ts';
import { diskFiles } from './files.ts';
import { thisSystem } from './operating-system.ts';

// Between machines, a run belongs to its engine only while that holds a lease. The engine passes each renewal on through
// a file, so that steps end with the lease even if the engine is frozen, and any engine that adopts them can extend it.

export function leasePath(dataDir: string): string {
  return join(dataDir, 'spool-lease');
}

export function writeLease(path: string, until: number, files = diskFiles): void {
  files.replace(path, String(until), { flush: false });
}

export function leaseLeft(path: string, { clock, files } = thisSystem): number {
  try {
    return Math.max(0, Number(files.read(path)?.toString()) - clock.steady()) || 0;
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

export function isLapsed(until: number | undefined, clock = systemClock): boolean {
  return until !== undefined && clock.steady() >= until;
}
