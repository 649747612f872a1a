import { setTimeout as sleep } from 'node:timers/promises';
import { machineClock } from '../../process/timer.ts';
import { StoreFailure } from '../../values/failure.ts';

const PATIENCE_MS = 20_000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;

/** A store that is restarting, locked or full is often back in a moment, and the steps are none the worse. */
export async function patiently<T>(use: () => Promise<T>, mayGoOn: (error: StoreFailure) => boolean): Promise<T> {
  let giveUpAt: number | undefined;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await use();
    } catch (error) {
      giveUpAt ??= machineClock() + PATIENCE_MS;
      if (!(error instanceof StoreFailure) || machineClock() > giveUpAt || !mayGoOn(error)) throw error;
      await sleep(pause);
    }
  }
}
