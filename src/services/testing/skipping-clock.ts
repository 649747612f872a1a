import { type Clock, sleepOn, systemClock } from '../../process/clock.ts';

interface Timer {
  /** On the steady clock. */
  readonly at: number;
  fire(): void;
}

/** The machine's clock, except that it jumps to the next timer whenever nothing else can go on. */
export class SkippingClock implements Clock {
  readonly isVirtual = true;
  private skippedMs = 0;
  private readonly timers = new Map<Timer, () => void>();
  private pendingTurns = 0;
  private isLooking = false;

  constructor(private readonly isIdle: () => boolean) {}

  now(): number {
    return systemClock.now() + this.skippedMs;
  }

  steady(): number {
    return systemClock.steady() + this.skippedMs;
  }

  after(delayMs: number, action: () => void, options?: { readonly isBackground?: boolean }): () => void {
    this.lookSoon();
    if (options?.isBackground || !Number.isFinite(delayMs)) return systemClock.after(delayMs, action, options);
    const cancel = (): void => {
      this.timers.get(timer)?.();
      this.timers.delete(timer);
    };
    const timer: Timer = {
      at: this.steady() + delayMs,
      fire(): void {
        cancel();
        action();
      },
    };
    this.timers.set(timer, systemClock.after(delayMs, timer.fire));
    return cancel;
  }

  sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
    return sleepOn(this, delayMs, signal);
  }

  async nextTurn(): Promise<void> {
    this.pendingTurns += 1;
    await systemClock.nextTurn();
    this.pendingTurns -= 1;
    this.lookSoon();
  }

  /** Moves the time forward, and each timer with it. */
  skip(ms: number): void {
    this.skippedMs += Math.max(0, ms);
    for (const [timer, cancel] of this.timers) {
      cancel();
      this.timers.set(timer, systemClock.after(timer.at - this.steady(), timer.fire));
    }
  }

  stop(): void {
    for (const cancel of this.timers.values()) cancel();
    this.timers.clear();
  }

  private lookSoon(): void {
    if (this.isLooking) return;
    this.isLooking = true;
    setImmediate(() => {
      this.isLooking = false;
      if (this.pendingTurns > 0 || this.timers.size === 0 || !this.isIdle()) return;
      const first = [...this.timers.keys()].reduce((a, b) => (b.at < a.at ? b : a));
      this.skip(first.at - this.steady());
      first.fire();
      this.lookSoon();
    });
  }
}
