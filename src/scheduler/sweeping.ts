import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../engine/engine.ts';
import { messageOf } from '../values/failure.ts';
import { say } from './duty.ts';

const EVERY_MS = 10_000;

/** Until the signal aborts, removes this home's files of runs that are deleted on other machines. */
export async function keepSweeping(engine: Engine, signal: AbortSignal): Promise<void> {
  if (!engine.site) return;
  const { sweepDeleted } = await import('../engine/mirror/sweep.ts');
  do await sweepDeleted(engine, signal).catch((error) => say(engine, 'error', messageOf(error)));
  while (await sleep(EVERY_MS, true, { signal }).catch(() => false));
}
