import type { Clock } from './clock.ts';
import { ModelFault } from './fault.ts';

/** The waits between the tries of one HTTP request: rate limits, server errors and network failures. */
export const transportWaitsMs = [1000, 2000, 4000];
/** The waits between the tries of a whole completion: interrupted replies, and what outlived the layer below. */
export const logicalWaitsMs = [1000, 2000];
/** A provider that asks for a longer wait is given up on at once, so that the next model can answer. */
const MAX_RETRY_AFTER_MS = 300_000;

export interface Pacer {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  onRetry(fault: ModelFault, waitMs: number): void;
}

/** Tries `work` once more than there are waits, for as long as it fails in a way that `canRetry`. */
export async function withRetries<T>(
  work: () => Promise<T>,
  layer: { readonly waitsMs: readonly number[]; canRetry(fault: ModelFault): boolean },
  { clock, signal, onRetry }: Pacer,
): Promise<T> {
  for (let tries = 0; ; tries += 1) {
    signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const backoffMs = layer.waitsMs[tries];
      if (!(error instanceof ModelFault) || !layer.canRetry(error) || backoffMs === undefined) throw error;
      if (error.retryAfterMs > MAX_RETRY_AFTER_MS) {
        throw new ModelFault(`told to wait ${Math.ceil(error.retryAfterMs / 1000)} s: ${error.message}`);
      }
      const waitMs = Math.max(backoffMs, error.retryAfterMs);
      onRetry(error, waitMs);
      await clock.sleep(waitMs, signal);
    }
  }
}

/** `Retry-After` holds seconds or a date. */
export function parseRetryAfter(header: string | undefined, now: number): number {
  if (header === undefined) return 0;
  const waitMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Math.max(waitMs || 0, 0);
}
