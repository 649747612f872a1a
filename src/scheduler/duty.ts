import type { Engine, LogEntry } from '../engine/engine.ts';
import { messageOf } from '../values/failure.ts';

/** Work that is done again whenever it is poked, never twice at once. No duty waits for another. */
export class Duty {
  private isOwed = false;
  private working?: Promise<void>;

  constructor(
    private readonly engine: Engine,
    private readonly signal: AbortSignal,
    private readonly work: () => Promise<void>,
  ) {}

  poke(): void {
    this.isOwed = true;
    this.working ??= this.workOff();
  }

  async done(): Promise<void> {
    await this.working;
  }

  private async workOff(): Promise<void> {
    do {
      // Pokes that come together are then served together.
      await new Promise(setImmediate);
      this.isOwed = false;
      if (!this.signal.aborted) await this.work().catch((error) => say(this.engine, 'error', messageOf(error)));
    } while (this.isOwed);
    this.working = undefined;
  }
}

const REPEAT_AFTER_MS = 60_000;
const lastFaults = new WeakMap<Engine, { readonly message: string; readonly at: number }>();

/** While the store is away every duty fails every second, so the same fault is said once a minute. */
export function say(engine: Engine, level: LogEntry['level'], message: string, run?: string): void {
  if (level === 'error' && run === undefined) {
    const last = lastFaults.get(engine);
    if (last?.message === message && performance.now() - last.at < REPEAT_AFTER_MS) return;
    lastFaults.set(engine, { message, at: performance.now() });
  }
  engine.observer.log?.({ at: Date.now(), level, message, run });
}

const PATIENCE_MS = 200;

/** Waits for the task, but not for long: a workflow's own commands may run in it, and must not hold up the others. */
export async function waitBriefly(task: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const impatience = new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS);
  });
  await Promise.race([task, impatience]);
  clearTimeout(timer);
  // The store answers without yielding, so a long pass would otherwise starve the runs that are under way.
  await new Promise(setImmediate);
}
