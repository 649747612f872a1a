import type { Engine } from '../engine/engine.ts';
import { followRun } from '../engine/placement/follow.ts';
import { whyQueued } from '../engine/requests/why-queued.ts';
import type { RunRow } from '../store/store.ts';

/** Waits for a run that another machine drives, and says whenever that is a different one, or none. */
export function followElsewhere(engine: Engine, key: string): Promise<void> {
  let said: string | undefined;
  const look = async (row: RunRow): Promise<boolean> => {
    const holds = (await whyQueued(engine, [row]))(row).map(({ message }) => message);
    const running = row.isOrphaned ? 'its machine has gone down' : `running on ${row.worker ?? 'another machine'}`;
    const message = holds.length > 0 ? `waiting: ${holds.join('; ')}` : running;
    if (message !== said)
      engine.observer.log?.({ at: Date.now(), level: 'info', message, run: `${row.name}:${row.id}` });
    said = message;
    return false;
  };
  return followRun(engine, key, { look });
}
