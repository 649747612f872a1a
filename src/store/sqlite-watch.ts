import { type FSWatcher, watch } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { machineClock } from '../process/timer.ts';
import type { ForeignCommits } from './sql-store.ts';

const UNWATCHED_POLL_MS = 25;
const SOONEST_POLL_MS = 2;
/** For a file system that takes a watch and then reports nothing. */
const LATEST_POLL_MS = 500;
/** A process that holds a file watch takes longer to exit, which a short run would feel. */
const WATCH_AFTER_MS = 1000;

/**
 * Only `data_version` says that another process has committed. A write to the log says that one is about to, so the
 * asking is quick just after a write and slows down from there. An idle store costs two wake-ups a second.
 */
export function watchCommits(sqlite: Sqlite.Database): ForeignCommits {
  return (listener) => {
    const dataVersion = sqlite.prepare('pragma data_version').pluck();
    const began = machineClock();
    let seen: unknown;
    let lastWrite = began;
    let log: FSWatcher | 'unwatchable' | undefined;
    let delay = UNWATCHED_POLL_MS;
    let timer = setTimeout(poll, delay);

    function pollIn(ms: number): void {
      clearTimeout(timer);
      delay = ms;
      timer = setTimeout(poll, ms);
    }

    function onWrite(): void {
      lastWrite = machineClock();
      if (delay > SOONEST_POLL_MS) pollIn(SOONEST_POLL_MS);
    }

    function poll(): void {
      const now = machineClock();
      if (!log && now - began > WATCH_AFTER_MS) {
        lastWrite = now;
        log = attempt(() => watch(`${sqlite.name}-wal`, onWrite).on('error', unwatch)) ?? 'unwatchable';
      }
      const backedOff = Math.min(Math.max((now - lastWrite) / 2, SOONEST_POLL_MS), LATEST_POLL_MS);
      pollIn(typeof log === 'object' ? backedOff : UNWATCHED_POLL_MS);
      // A store that cannot be read looks changed, and whoever then reads it reports why.
      const version = attempt(() => dataVersion.get());
      const isChanged = version !== seen;
      seen = version;
      if (isChanged) listener();
    }

    function unwatch(): void {
      if (typeof log === 'object') log.close();
      log = 'unwatchable';
    }

    return () => {
      clearTimeout(timer);
      unwatch();
    };
  };
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
