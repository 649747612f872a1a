import { sql } from 'kysely';
import type { Database } from './tables.ts';

/** How far the spans of a traced run have been exported. */
export interface TraceExportsTable {
  run_key: string;
  /** The number of events whose spans the collector has accepted. */
  sent: number;
  /** Until this time one exporter has the run, so that no other sends the same spans. */
  held_until: number;
}

export class TraceExports {
  constructor(private readonly db: Database) {}

  /** Of this run and its descendants, those whose journals are longer than what has been exported. */
  behind(key: string): Promise<{ key: string; seq: number }[]> {
    return this.db
      .withRecursive('tree(key, seq)', (db) =>
        db
          .selectFrom('runs')
          .select(['key', 'seq'])
          .where('key', '=', key)
          .unionAll(db.selectFrom('tree').innerJoin('runs', 'parent_key', 'tree.key').select(['runs.key', 'runs.seq'])),
      )
      .selectFrom('tree')
      .leftJoin('trace_exports', 'run_key', 'key')
      .select(['key', 'seq'])
      .where('seq', '>', sql<number>`coalesce(sent, 0)`)
      .execute();
  }

  /** Returns how many events have been sent, or nothing if another exporter has the run. */
  async hold(key: string, now: number, until: number): Promise<number | undefined> {
    const row = await this.db
      .insertInto('trace_exports')
      .values({ run_key: key, sent: 0, held_until: until })
      .onConflict((conflict) =>
        conflict.column('run_key').doUpdateSet({ held_until: until }).where('trace_exports.held_until', '<=', now),
      )
      .returning('sent')
      .executeTakeFirst();
    return row?.sent;
  }

  async release(key: string, sent: number): Promise<void> {
    await this.db.updateTable('trace_exports').set({ sent, held_until: 0 }).where('run_key', '=', key).execute();
  }
}
