import { setTimeout as sleep } from 'node:timers/promises';

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects when `signal` aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  /** Calls `expire` after `ms`, unless the returned function is called first. */
  deadline(ms: number, expire: () => void): () => void;
}

export const systemClock: Clock = {
  now: (): number => Date.now(),
  sleep: (ms, signal): Promise<void> => sleep(ms, undefined, { signal }),
  deadline(ms, expire): () => void {
    const timer = setTimeout(expire, ms);
    return (): void => clearTimeout(timer);
  },
};
