import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';
import { StoreFailure, StoreGone } from '../../values/failure.ts';

/** Timers stand still while a machine sleeps, so the wall clock is read again this often. */
const RECHECK_MS = 1000;

/**
 * Waits until `delayMs` past the time at which a resting run resumes. Returns its row then, or nothing as soon as the
 * run rests no longer, or another process has had it.
 */
export async function untilResumeTime(
  { store, clock }: Engine,
  { key, epoch }: RunRow,
  delayMs = 0,
): Promise<RunRow | undefined> {
  for (;;) {
    let left = RECHECK_MS;
    try {
      const row = await store.run(key);
      if (row?.resumesAt === undefined || row.epoch !== epoch) return undefined;
      left = row.resumesAt + delayMs - clock.now();
      if (left <= 0) return row;
    } catch (error) {
      // A database that restarts during the night must not end the wait.
      if (!(error instanceof StoreFailure) || error instanceof StoreGone) throw error;
    }
    await clock.sleep(Math.min(left, RECHECK_MS));
  }
}
