import type { Stream } from './streams.ts';

const LONGEST_TICK_MS = 1000;

/**
 * Calls `onIdle` once the streams have carried nothing for `limitMs`. Returns how to stop watching. It counts ticks and
 * reads no clock, so that the time for which a laptop sleeps makes no command look idle.
 */
export function watchIdle(streams: () => readonly Stream[], limitMs: number, onIdle: () => void): () => void {
  const tickMs = Math.min(limitMs / 10, LONGEST_TICK_MS);
  let [seen, quietMs] = [0, 0];
  const timer = setInterval(() => {
    const chunks = streams().reduce((sum, stream) => sum + stream.chunks, 0);
    quietMs = chunks === seen ? quietMs + tickMs : 0;
    seen = chunks;
    if (quietMs < limitMs) return;
    clearInterval(timer);
    onIdle();
  }, tickMs);
  return (): void => clearInterval(timer);
}
