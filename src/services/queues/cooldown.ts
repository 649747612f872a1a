import type { Clock } from '../../process/clock.ts';

const COOLDOWN_MS = 30_000;

/** Runs whose handling failed. They are skipped for a while, so that they do not block the runs behind them. */
export class Cooldown {
  private readonly until = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  add(key: string): void {
    this.until.set(key, this.clock.steady() + COOLDOWN_MS);
  }

  has(key: string): boolean {
    return (this.until.get(key) ?? 0) > this.clock.steady();
  }

  count(): number {
    for (const key of this.until.keys()) if (!this.has(key)) this.until.delete(key);
    return this.until.size;
  }
}
