import type { Clock } from '../../process/clock.ts';
import { StoreFailure, StoreGone } from '../../values/failure.ts';

const PATIENCE_MS = 20_000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;

/** Retries `use` with backoff while the store fails. A restarting, locked or full store is often back in a moment. */
export async function withStoreRetry<T>(
  clock: Clock,
  use: () => Promise<T>,
  mayGoOn: (error: StoreFailure) => boolean,
): Promise<T> {
  let giveUpAt: number | undefined;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await use();
    } catch (error) {
      giveUpAt ??= clock.steady() + PATIENCE_MS;
      const mayPass = error instanceof StoreFailure && !(error instanceof StoreGone);
      if (!mayPass || clock.steady() > giveUpAt || !mayGoOn(error)) throw error;
      await clock.sleep(pause);
    }
  }
}
