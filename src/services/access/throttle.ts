/** Counts tries by key within a sliding window. */
export class Throttle {
  /** The key that was tried longest ago comes first. */
  private readonly tries = new Map<string, number[]>();

  constructor(
    private readonly most: number,
    private readonly windowMs: number,
  ) {}

  /** How long this key must wait, or 0. */
  waitMs(key: string, now: number): number {
    const oldest = this.tries.get(key)?.at(-this.most);
    return oldest === undefined ? 0 : Math.max(0, oldest + this.windowMs - now);
  }

  /**
   * Counts a try when it starts, so that concurrent tries cannot exceed the limit. Returns a function that undoes it.
   */
  count(key: string, now: number): () => void {
    for (const [each, times] of this.tries) {
      if ((times.at(-1) ?? 0) + this.windowMs > now) break;
      this.tries.delete(each);
    }
    const times = [...(this.tries.get(key) ?? []), now].slice(-this.most);
    this.tries.delete(key);
    this.tries.set(key, times);
    return (): void => {
      const counted = this.tries.get(key) ?? [];
      if (counted.includes(now)) counted.splice(counted.indexOf(now), 1);
    };
  }
}
