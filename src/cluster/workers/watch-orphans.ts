import { every } from '../../process/clock.ts';
import { endOrphans, launchListDir } from '../../process/orphans.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { messageOf } from '../../values/failure.ts';

/** Less than the time between the end of a run's steps and the end of its lease. */
export const ORPHAN_CHECK_MS = 2000;

/** Ends the orphaned steps on this machine, now and from now on, without the store. Returns how to stop. */
export function watchOrphans(engine: Engine, home: string): () => void {
  const dir = launchListDir(engine.host.settings.paths.data, home);
  const check = (): void =>
    void endOrphans(engine, dir).catch((error) => logMessage(engine, 'error', messageOf(error)));
  check();
  return every(engine.clock, ORPHAN_CHECK_MS, check);
}
