import { KEPT_SLOTS } from '../run/slots/draft.ts';
import type { SlotRecord } from '../run/slots/marks.ts';
import type { ScheduleRow, ScheduleStore, SlotClaim } from './schedules.ts';
import { Conflict } from './store.ts';
import type { Database } from './tables.ts';

export interface ScheduleTables {
  schedules: { file: string; version: number; marks: string | null; suspended: number; changed_at: number | null };
  slots: Pick<SlotRecord, 'at' | 'kind' | 'outcome'> & { file: string; run_id: string | null; reason: string | null };
  schedule_watch: { id: number; minute: number };
}

export function sqlSchedules(db: Database): ScheduleStore {
  return {
    async get(file): Promise<ScheduleRow> {
      const row = await db.selectFrom('schedules').selectAll().where('file', '=', file).executeTakeFirst();
      if (!row) return { version: 0 };
      const { version, marks, suspended, changed_at: changedAt } = row;
      return {
        version,
        marks: marks === null ? undefined : JSON.parse(marks),
        suspension: changedAt === null ? undefined : { isSuspended: suspended === 1, changedAt },
      };
    },

    claim: (claim): Promise<void> => db.transaction().execute((transaction) => writeSlotClaim(transaction, claim)),

    async suspend(file, { isSuspended, changedAt }): Promise<void> {
      const columns = { suspended: Number(isSuspended), changed_at: changedAt };
      await db
        .insertInto('schedules')
        .values({ file, version: 1, marks: null, ...columns })
        .onConflict((conflict) =>
          conflict.column('file').doUpdateSet((row) => ({ ...columns, version: row('schedules.version', '+', 1) })),
        )
        .execute();
    },

    async suspensions(): Promise<Map<string, boolean>> {
      const rows = await db
        .selectFrom('schedules')
        .select(['file', 'suspended'])
        .where('changed_at', 'is not', null)
        .execute();
      return new Map(rows.map((row) => [row.file, row.suspended === 1]));
    },

    async slots(file): Promise<SlotRecord[]> {
      const query = db.selectFrom('slots').selectAll().where('file', '=', file).orderBy('at', 'desc').orderBy('kind');
      return (await query.execute()).map(({ kind, at, outcome, run_id: runId, reason }) => ({
        kind,
        at,
        outcome,
        runId: runId ?? undefined,
        reason: reason ?? undefined,
      }));
    },

    async forgetSlotsBefore(time): Promise<void> {
      await db.deleteFrom('slots').where('at', '<', time).execute();
    },

    async watchedThrough(): Promise<number | undefined> {
      return (await db.selectFrom('schedule_watch').select('minute').executeTakeFirst())?.minute;
    },

    async setWatchedThrough(minute): Promise<void> {
      await db
        .insertInto('schedule_watch')
        .values({ id: 1, minute })
        .onConflict((conflict) => conflict.column('id').doUpdateSet({ minute }))
        .execute();
    },
  };
}

/** Inside a transaction. */
export async function writeSlotClaim(db: Database, claim: SlotClaim): Promise<void> {
  const { file, expectedVersion, records } = claim;
  const columns = { version: expectedVersion + 1, marks: JSON.stringify(claim.marks) };
  const written = await db
    .insertInto('schedules')
    .values({ file, suspended: 0, changed_at: null, ...columns })
    .onConflict((conflict) =>
      conflict.column('file').doUpdateSet(columns).where('schedules.version', '=', expectedVersion),
    )
    .executeTakeFirst();
  if (!written.numInsertedOrUpdatedRows) throw new Conflict(file, 'changed');
  if (records.length === 0) return;

  for (const { kind, at, outcome, runId = null, reason = null } of records) {
    const inserted = await db
      .insertInto('slots')
      .values({ file, at, kind, outcome, run_id: runId, reason })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    if (!inserted.numInsertedOrUpdatedRows && outcome !== 'skipped') throw new Conflict(file, 'exists');
  }
  const newestFirst = db.selectFrom('slots').select('at').where('file', '=', file).orderBy('at', 'desc');
  const oldestKept = newestFirst.limit(1).offset(KEPT_SLOTS - 1);
  await db.deleteFrom('slots').where('file', '=', file).where('at', '<', oldestKept).execute();
}
