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

  /**
   * Moves a resting run's times with no event, until its next commit. Returns false, and changes nothing, if the run or
   * its time has changed since `row` was read.
   */
  async reschedule(row: RunRow, times: { readonly resumesAt: number; readonly dueAt: number }): Promise<boolean> {
    const { key, seq } = row;
    const { resumesAt, dueAt } = times;
    const stored = await this.db.selectFrom('runs').select('summary').where('key', '=', key).executeTakeFirst();
    const summary = stored && JSON.parse(stored.summary);
    if (!stored || summary.resumesAt !== row.resumesAt) return false;
    const columns = { summary: JSON.stringify({ ...summary, ...times }), queued_at: resumesAt, due_at: dueAt };
    const update = this.db.updateTable('runs').set(columns).where('key', '=', key).where('seq', '=', seq);
    if (!(await update.where('summary', '=', stored.summary).executeTakeFirst()).numUpdatedRows) return false;
    await this.db
      .updateTable('dispatches')
      .set({ job: `${key}_${seq}_${resumesAt}`, queued_at: resumesAt, due_at: resumesAt, is_relayed: 0 })
      .where('run_key', '=', key)
      // A commit since then has written a dispatch with no time, or with another.
      .where('due_at', '=', row.resumesAt ?? 0)
      .execute();
    return true;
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
