import type { Engine } from '../engine/engine.ts';
import { meetDeadlines } from '../engine/requests/meet-deadlines.ts';
import { messageOf } from '../values/failure.ts';
import { say } from './duty.ts';
import { SetAside } from './set-aside.ts';

const MOST_PER_PASS = 100;

/** Reminds, expires and retries for the runs that no process drives. */
export class DueRuns {
  private readonly setAside = new SetAside();

  constructor(private readonly engine: Engine) {}

  /** Returns whether more may be due. */
  async serve(): Promise<boolean> {
    const rows = await this.engine.store.runTimes.due(Date.now(), MOST_PER_PASS + this.setAside.count());
    const due = rows.filter(({ key }) => !this.setAside.has(key));
    for (const row of due) {
      await meetDeadlines(this.engine, row).catch((error) => {
        this.setAside.add(row.key);
        say(this.engine, 'error', messageOf(error), `${row.name}:${row.id}`);
      });
      await new Promise(setImmediate);
    }
    return due.length >= MOST_PER_PASS;
  }
}
