import { messageOf } from '../../values/failure.ts';
import type { LogEntry } from '../host/host.ts';
import type { Engine } from './engine.ts';

/** Work that runs whenever it is woken, never twice at once. Waking it while it works makes it run once more. */
export class BackgroundTask {
  private isPending = false;
  private working?: Promise<void>;

  constructor(
    private readonly engine: Engine,
    private readonly signal: AbortSignal,
    private readonly work: () => Promise<void>,
  ) {}

  wake(): void {
    this.isPending = true;
    this.working ??= this.runWhilePending();
  }

  async done(): Promise<void> {
    await this.working;
  }

  private async runWhilePending(): Promise<void> {
    do {
      // Wake-ups from the same turn of the event loop share one run.
      await this.engine.clock.nextTurn();
      this.isPending = false;
      if (!this.signal.aborted) await this.work().catch((error) => logMessage(this.engine, 'error', messageOf(error)));
    } while (this.isPending);
    this.working = undefined;
  }
}

const REPEAT_AFTER_MS = 60_000;
const lastErrors = new WeakMap<Engine, { readonly message: string; readonly at: number }>();

/** Logs a message. While the store is down every task fails each second, so a repeated error is logged once a minute. */
export function logMessage(engine: Engine, level: LogEntry['level'], message: string, run?: string): void {
  if (level === 'error' && run === undefined) {
    const last = lastErrors.get(engine);
    if (last?.message === message && engine.clock.steady() - last.at < REPEAT_AFTER_MS) return;
    lastErrors.set(engine, { message, at: engine.clock.steady() });
  }
  engine.observer.log?.({ at: engine.clock.now(), level, message, run });
}

const BRIEF_WAIT_MS = 200;

/** Waits for the task, but not for long: a workflow's own commands may run in it, and must not hold up the others. */
export async function waitBriefly({ clock }: Engine, task: Promise<void>): Promise<void> {
  let cancelTimer = (): void => {};
  const impatience = new Promise<void>((resolve) => {
    cancelTimer = clock.after(BRIEF_WAIT_MS, resolve);
  });
  await Promise.race([task, impatience]);
  cancelTimer();
  // The store answers without yielding, so a long pass would otherwise starve the runs that are under way.
  await clock.nextTurn();
}
