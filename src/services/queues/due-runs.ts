import { logMessage, waitBriefly } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { pollIfWatched } from '../../runtime/execution/take-queued.ts';
import { messageOf } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { meetDeadlines } from '../runs/meet-deadlines.ts';
import { Cooldown } from './cooldown.ts';

const MAX_PER_PASS = 100;

/** Handles due reminders, expiries, polls and automatic retries of the runs that no process is driving. */
export class DueRuns {
  private readonly cooldown: Cooldown;

  constructor(private readonly engine: Engine) {
    this.cooldown = new Cooldown(engine.clock);
  }

  /** Returns whether more may be due. */
  async serve(): Promise<boolean> {
    const rows = await this.engine.store.runTimes.due(this.engine.clock.now(), MAX_PER_PASS + this.cooldown.count());
    const due = rows.filter(({ key }) => !this.cooldown.has(key));
    for (const row of due) {
      const report = (error: unknown): void => {
        this.cooldown.add(row.key);
        logMessage(this.engine, 'error', messageOf(error), runLabel(row));
      };
      await meetDeadlines(this.engine, row).catch(report);
      // A slow forge must not hold up the scheduler.
      if (row.pullRequestUrl) await waitBriefly(this.engine, pollIfWatched(this.engine, row).catch(report));
      await this.engine.clock.nextTurn();
    }
    return due.length >= MAX_PER_PASS;
  }
}
