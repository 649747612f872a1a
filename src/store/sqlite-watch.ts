import { type FSWatcher, watch } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { systemClock } from '../process/clock.ts';
import type { ForeignCommits } from './sql-store.ts';

const UNWATCHED_POLL_MS = 25;
const SOONEST_POLL_MS = 2;
/** The slowest polling, for a file system that accepts a watch and then reports nothing. */
const LATEST_POLL_MS = 500;
/** A process that holds a file watch takes longer to exit, so short runs never start one. */
const WATCH_AFTER_MS = 1000;

/**
 * Polls `data_version` for other processes' commits. A write to the WAL means that one is coming, so polling is fast
 * just after a write and then backs off. An idle store costs two wake-ups a second.
 */
export function watchCommits(sqlite: Sqlite.Database): ForeignCommits {
  return (listener) => {
    const dataVersion = sqlite.prepare('pragma data_version').pluck();
    const began = systemClock.steady();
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
      lastWrite = systemClock.steady();
      if (delay > SOONEST_POLL_MS) pollIn(SOONEST_POLL_MS);
    }

    function poll(): void {
      const now = systemClock.steady();
      if (!log && now - began > WATCH_AFTER_MS) {
        lastWrite = now;
        log = attempt(() => watch(`${sqlite.name}-wal`, onWrite).on('error', unwatch)) ?? 'unwatchable';
      }
      const backedOff = Math.min(Math.max((now - lastWrite) / 2, SOONEST_POLL_MS), LATEST_POLL_MS);
      pollIn(typeof log === 'object' ? backedOff : UNWATCHED_POLL_MS);
      // A store that cannot be read counts as changed, so that the listener reads it and reports the error.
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
