import type { Engine } from '../../runtime/context/engine.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { CACHED_FROM_EVENTS, cacheView } from './view-cache.ts';

/** While steps end faster than this, a view would be stale before anyone had read it. */
const QUIET_MS = 50;
/** After making a view, the process waits this many times as long before it makes that run's next. */
const PAUSE_FACTOR = 20;

/** Keeps the cached views of the long runs that this process drives up to date, so that `status` need not make them. */
export class ViewKeeper {
  private readonly timers = new WeakMap<Journal, () => void>();
  private readonly pausedUntil = new WeakMap<Journal, number>();

  constructor(private readonly engine: Engine) {}

  onChange(journal: Journal): void {
    if (journal.state.position < CACHED_FROM_EVENTS) return;
    const { clock, drivers } = this.engine;
    const delay = Math.max(QUIET_MS, (this.pausedUntil.get(journal) ?? 0) - clock.steady());
    const refreshIfDriven = (): void => {
      if (drivers.get(journal.key)?.journal === journal) void this.refresh(journal);
    };
    this.timers.get(journal)?.();
    this.timers.set(journal, clock.after(delay, refreshIfDriven, { isBackground: true }));
  }

  async refresh(journal: Journal): Promise<void> {
    if (journal.state.position < CACHED_FROM_EVENTS) return;
    const { clock } = this.engine;
    const began = clock.steady();
    // If this fails, whoever next looks at the run makes the view.
    await cacheView(this.engine, journal).catch(() => {});
    this.pausedUntil.set(journal, clock.steady() + (clock.steady() - began) * PAUSE_FACTOR);
  }
}
