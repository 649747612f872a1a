import { sql } from 'kysely';
import type { RunStatus } from '../run/status.ts';
import { selectRuns } from './run-queries.ts';
import type { RunRow } from './store.ts';
import type { Database } from './tables.ts';

/** Which of a workflow's finished runs are past keeping. */
export interface Outdated {
  readonly name: string;
  readonly rule: { readonly finishedBefore: number } | { readonly beyondNewest: number };
  /** A run whose automatic retry is due after this time is not finished for good. */
  readonly pendingSince: number;
}

/** The runs that a scheduler, retention or Cockpit is after. Each query is served by an index, however long the history. */
export interface RunTimes {
  /** The runs with a reminder, an expiry or a retry due, the longest due first. */
  due(now: number, limit: number): Promise<RunRow[]>;
  /** The workflow's runs that are running or queued, children aside: the running ones first, then the newest. */
  live(name: string): Promise<RunRow[]>;
  /** The runs that finished with this status, children aside, the latest to do so first. */
  finished(status: RunStatus, limit: number): Promise<RunRow[]>;
  outdated(which: Outdated, limit: number): Promise<RunRow[]>;
}

export function sqlRunTimes(db: Database): RunTimes {
  return {
    due: (now, limit): Promise<RunRow[]> =>
      selectRuns(db, (runs) => runs.where('due_at', '<=', now).orderBy('due_at').limit(limit)),

    live: (name): Promise<RunRow[]> =>
      selectRuns(db, (runs) =>
        runs
          .where('name', '=', name)
          .where('parent_key', 'is', null)
          // Spelt out as in the partial index, which a bound value would not be seen to match.
          .where(sql<boolean>`status in ('running', 'queued')`)
          .orderBy('status', 'desc')
          .orderBy('created_at', 'desc'),
      ),

    finished: (status, limit): Promise<RunRow[]> =>
      selectRuns(db, (runs) =>
        runs
          .where('status', '=', status)
          .where('parent_key', 'is', null)
          .where('finished_at', 'is not', null)
          .orderBy('finished_at', 'desc')
          .limit(limit),
      ),

    outdated: ({ name, rule, pendingSince }, limit): Promise<RunRow[]> =>
      selectRuns(db, (runs) => {
        const finished = runs
          .where('name', '=', name)
          .where('parent_key', 'is', null)
          .where('finished_at', 'is not', null)
          .where((row) => row.or([row('due_at', 'is', null), row('due_at', '<', pendingSince)]))
          .orderBy('finished_at', 'desc')
          .orderBy('key', 'desc')
          .limit(limit);
        return 'beyondNewest' in rule
          ? finished.offset(rule.beyondNewest)
          : finished.where('finished_at', '<', rule.finishedBefore);
      }),
  };
}
