import { systemClock } from '../clock.ts';
import type { Stream } from './streams.ts';

/**
 * Calls `onIdle` once the streams have carried nothing for `limitMs`. Returns how to stop watching. The time is steady,
 * so a clock that is set forward makes no command look idle.
 */
export function watchIdle(streams: () => readonly Stream[], limitMs: number, onIdle: () => void): () => void {
  const startedAt = performance.now();
  const look = (): void => {
    const lastAt = Math.max(...streams().map(({ lastOutputAt = startedAt }) => lastOutputAt));
    const left = lastAt + limitMs - performance.now();
    if (left > 0) cancel = systemClock.after(left, look);
    else onIdle();
  };
  let cancel = systemClock.after(limitMs, look);
  return (): void => cancel();
}
