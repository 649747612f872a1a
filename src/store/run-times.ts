import { sql } from 'kysely';
import type { RunStatus } from '../run/status.ts';
import type { WorkflowId } from './projects.ts';
import { selectRuns } from './run-queries.ts';
import type { RunRow } from './store.ts';
import type { Database } from './tables.ts';

/** Selects a workflow's finished runs that are past retention. */
export interface RetentionQuery extends WorkflowId {
  /** Keep this many of the most recently finished. */
  readonly beyondNewest: number;
  /** If set, also keep every run that has finished since this time. */
  readonly finishedBefore?: number;
  /** A run whose automatic retry is due after this time is not finished for good. */
  readonly pendingSince: number;
}

/** Run queries for the scheduler, retention and Cockpit. Each uses an index, however long the history. */
export class RunTimes {
  constructor(private readonly db: Database) {}

  /** The runs with a reminder, an expiry or a retry due, the longest due first. */
  due(now: number, limit: number): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) => runs.where('due_at', '<=', now).orderBy('due_at').limit(limit));
  }

  /** The workflow's runs that are running or queued, children aside: the running ones first, then the newest. */
  live(name: string, project?: string): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) =>
      runs
        .where('name', '=', name)
        .where(project === undefined ? sql<boolean>`true` : sql<boolean>`project = ${project}`)
        .where('parent_key', 'is', null)
        // A literal, because the planner cannot match a bound value to the partial index.
        .where(sql<boolean>`status in ('running', 'queued')`)
        .orderBy('status', 'desc')
        .orderBy('created_at', 'desc'),
    );
  }

  /** The runs that finished with this status, children aside, the latest to do so first. */
  finished(status: RunStatus, limit: number): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) =>
      runs
        .where('status', '=', status)
        .where('parent_key', 'is', null)
        .where('finished_at', 'is not', null)
        .orderBy('finished_at', 'desc')
        .limit(limit),
    );
  }

  outdated(
    { name, project, beyondNewest, finishedBefore, pendingSince }: RetentionQuery,
    limit: number,
  ): Promise<RunRow[]> {
    return selectRuns(this.db, (runs) => {
      const finished = runs
        .where('name', '=', name)
        .where('project', '=', project)
        .where('parent_key', 'is', null)
        .where('finished_at', 'is not', null)
        .where((row) => row.or([row('due_at', 'is', null), row('due_at', '<', pendingSince)]))
        .orderBy('finished_at', 'desc')
        .orderBy('key', 'desc');
      if (finishedBefore === undefined) return finished.limit(limit).offset(beyondNewest);
      const newest = finished.clearSelect().select('key').limit(beyondNewest);
      return finished.where('finished_at', '<', finishedBefore).where('key', 'not in', newest).limit(limit);
    });
  }
}
