const FOR_MS = 30_000;

/** The runs that could not be dealt with. They are left alone for a while, so that those behind them get their turn. */
export class SetAside {
  private readonly until = new Map<string, number>();

  add(key: string): void {
    this.until.set(key, performance.now() + FOR_MS);
  }

  has(key: string): boolean {
    return (this.until.get(key) ?? 0) > performance.now();
  }

  count(): number {
    for (const key of this.until.keys()) if (!this.has(key)) this.until.delete(key);
    return this.until.size;
  }
}
