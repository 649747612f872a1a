import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { messageOf } from '../../values/failure.ts';
import { meetDeadlines } from '../runs/meet-deadlines.ts';
import { Cooldown } from './cooldown.ts';

const MAX_PER_PASS = 100;

/** Handles due reminders, expiries and automatic retries of the runs that no process is driving. */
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
      await meetDeadlines(this.engine, row).catch((error) => {
        this.cooldown.add(row.key);
        logMessage(this.engine, 'error', messageOf(error), `${row.name}:${row.id}`);
      });
      await this.engine.clock.nextTurn();
    }
    return due.length >= MAX_PER_PASS;
  }
}
