import { followRun } from '../cluster/placement/follow.ts';
import { restsOnPullRequest } from '../run/views/summary.ts';
import type { Engine } from '../runtime/context/engine.ts';
import type { RunRow } from '../services/runs/read-runs.ts';
import { whyQueued } from '../services/runs/why-queued.ts';
import { timeText } from '../values/time.ts';
import { runLabel } from '../workflow/full-name.ts';

/** Waits for a run that another machine drives, and says whenever that is a different one, or none. */
export function followElsewhere(engine: Engine, key: string): Promise<void> {
  let said: string | undefined;
  const look = async (row: RunRow): Promise<boolean> => {
    if (restsOnPullRequest(row)) return true;
    const holds = (await whyQueued(engine, [row]))(row).map(({ message }) => message);
    if (row.resumesAt !== undefined) holds.push(`${row.resumeReason}; the next try is at ${timeText(row.resumesAt)}`);
    const running = row.isOrphaned ? 'its machine has gone down' : `running on ${row.worker ?? 'another machine'}`;
    const message = holds.length > 0 ? `waiting: ${holds.join('; ')}` : running;
    if (message !== said) engine.observer.log?.({ at: Date.now(), level: 'info', message, run: runLabel(row) });
    said = message;
    return false;
  };
  return followRun(engine, key, { look });
}
