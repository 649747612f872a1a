import type { Clock } from '../process/clock.ts';
import { ModelError } from './errors.ts';

/** The waits between the tries of one HTTP request: rate limits, server errors and network failures. */
export const transportWaitsMs = [1000, 2000, 4000];
/** The waits between the tries of a whole completion: for interrupted replies, and when HTTP retries run out. */
export const logicalWaitsMs = [1000, 2000];
/** A provider that asks for a longer wait is given up on at once, so that the next model can answer. */
const MAX_RETRY_AFTER_MS = 300_000;

export interface RetryContext {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  onRetry(fault: ModelError, waitMs: number): void;
}

/** Runs `work`, and retries it after each of `waitsMs` while it throws an error that `canRetry` accepts. */
export async function withRetries<T>(
  work: () => Promise<T>,
  layer: { readonly waitsMs: readonly number[]; canRetry(fault: ModelError): boolean },
  { clock, signal, onRetry }: RetryContext,
): Promise<T> {
  for (let tries = 0; ; tries += 1) {
    signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const backoffMs = layer.waitsMs[tries];
      if (!(error instanceof ModelError) || !layer.canRetry(error) || backoffMs === undefined) throw error;
      if (error.retryAfterMs > MAX_RETRY_AFTER_MS) {
        throw new ModelError(`told to wait ${Math.ceil(error.retryAfterMs / 1000)} s: ${error.message}`);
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
