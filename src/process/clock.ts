/** Time, as the engine is handed it. A simulation supplies its own. */
export interface Clock {
  /** Its time moves with its timers, so a long wait need not be broken to read it again. */
  readonly isVirtual?: boolean;
  /** Milliseconds since the epoch. It may jump either way. */
  now(): number;
  /** Milliseconds that never go back and that nobody can set. Every process of a machine reads the same. */
  steady(): number;
  /**
   * Calls `action` once, in a later turn, after any delay up to infinity. Returns how to cancel it. A background timer
   * does not keep the process alive.
   */
  after(delayMs: number, action: () => void, options?: { readonly isBackground?: boolean }): () => void;
  /** Resolves after the delay, or as soon as the signal aborts. It never rejects. */
  sleep(delayMs: number, signal?: AbortSignal): Promise<void>;
  /** Resolves once the work that is ready has had its turn. Callers resume in the order in which they called. */
  nextTurn(): Promise<void>;
}

/** Node runs a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: (): number => Date.now(),
  steady: (): number => Number(process.hrtime.bigint() / 1_000_000n),
  after(delayMs, action, options): () => void {
    if (delayMs === Number.POSITIVE_INFINITY) return (): void => {};
    let timer: NodeJS.Timeout;
    const wait = (left: number): void => {
      const then = left > LONGEST_TIMER_MS ? (): void => wait(left - LONGEST_TIMER_MS) : action;
      timer = setTimeout(then, Math.min(left, LONGEST_TIMER_MS));
      if (options?.isBackground) timer.unref();
    };
    wait(Math.max(0, delayMs));
    return (): void => clearTimeout(timer);
  },
  sleep: (delayMs, signal): Promise<void> => sleepOn(systemClock, delayMs, signal),
  nextTurn: (): Promise<void> => new Promise((resolve) => setImmediate(resolve)),
};

/** `Clock.sleep`, made from `Clock.after`. */
export function sleepOn(clock: Pick<Clock, 'after'>, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(delayMs, wake);
    signal?.addEventListener('abort', wake);
  });
}

/** Repeats `action` on background timers. Returns how to stop. */
export function every(clock: Clock, intervalMs: number, action: () => void): () => void {
  const tick = (): void => {
    cancel = clock.after(intervalMs, tick, { isBackground: true });
    action();
  };
  let cancel = clock.after(intervalMs, tick, { isBackground: true });
  return (): void => cancel();
}

/** `AbortSignal.timeout`, on this clock. */
export function timeoutSignal(clock: Clock, delayMs: number): AbortSignal {
  const control = new AbortController();
  const reason = (): Error => new DOMException('The operation was aborted due to timeout', 'TimeoutError');
  clock.after(delayMs, () => control.abort(reason()), { isBackground: true });
  return control.signal;
}
