import { KEPT_SLOTS } from '../run/schedule/draft.ts';
import type { SlotRecord, Suspension, Watermarks } from '../run/schedule/watermarks.ts';
import { Conflict } from './store.ts';
import type { Database } from './tables.ts';

/** A schedule is known by its workflow's file name, without directory and extension. */
export interface ScheduleRow {
  /** Rises with each change, a suspension too. It is 0 before the first. */
  readonly version: number;
  readonly marks?: Watermarks;
  readonly suspension?: Suspension;
}

/** Claims some of a schedule's slots. It is a `Conflict` unless the schedule is still at `expectedVersion`. */
export interface SlotClaim {
  readonly file: string;
  readonly expectedVersion: number;
  readonly marks: Watermarks;
  readonly records: readonly SlotRecord[];
}

export interface ScheduleTables {
  schedules: { file: string; version: number; marks: string | null; suspended: number; changed_at: number | null };
  slots: Pick<SlotRecord, 'at' | 'kind' | 'outcome'> & { file: string; run_id: string | null; reason: string | null };
  schedule_watch: { id: number; minute: number };
}

type ScheduleColumns = Omit<ScheduleTables['schedules'], 'file' | 'version'>;

const UNSET: ScheduleColumns = { marks: null, suspended: 0, changed_at: null };

export class ScheduleStore {
  constructor(private readonly db: Database) {}

  async get(file: string): Promise<ScheduleRow> {
    const row = await this.db.selectFrom('schedules').selectAll().where('file', '=', file).executeTakeFirst();
    if (!row) return { version: 0 };
    const { version, marks, suspended, changed_at: changedAt } = row;
    return {
      version,
      marks: marks === null ? undefined : JSON.parse(marks),
      suspension: changedAt === null ? undefined : { isSuspended: suspended === 1, changedAt },
    };
  }

  /** For a claim that changes no run. Any other is part of a `RunChange`. */
  claim(claim: SlotClaim): Promise<void> {
    return this.db.transaction().execute((transaction) => writeSlotClaim(transaction, claim));
  }

  async suspend(file: string, { isSuspended, changedAt }: Suspension): Promise<void> {
    await writeSchedule(this.db, file, { suspended: Number(isSuspended), changed_at: changedAt });
  }

  /** Gives `to` the marks, suspension and slots of `from`, in place of its own. */
  copy(from: string, to: string): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      const source = transaction.selectFrom('schedules').where('file', '=', from);
      await replaceSchedule(
        transaction,
        to,
        await source.select(['marks', 'suspended', 'changed_at']).executeTakeFirst(),
      );
      const slots = await transaction.selectFrom('slots').selectAll().where('file', '=', from).execute();
      const copies = slots.map((slot) => ({ ...slot, file: to }));
      if (copies.length > 0) await transaction.insertInto('slots').values(copies).execute();
    });
  }

  /** Drops the marks, suspension and slots. The version rises, so a claim that is under way fails. */
  reset(file: string): Promise<void> {
    return this.db.transaction().execute((transaction) => replaceSchedule(transaction, file));
  }

  /** Whether each file that has ever been suspended still is. */
  async suspensions(): Promise<Map<string, boolean>> {
    const rows = await this.db
      .selectFrom('schedules')
      .select(['file', 'suspended'])
      .where('changed_at', 'is not', null)
      .execute();
    return new Map(rows.map((row) => [row.file, row.suspended === 1]));
  }

  /** Newest first. */
  async slots(file: string): Promise<SlotRecord[]> {
    const query = this.db
      .selectFrom('slots')
      .selectAll()
      .where('file', '=', file)
      .orderBy('at', 'desc')
      .orderBy('kind');
    return (await query.execute()).map(({ kind, at, outcome, run_id: runId, reason }) => ({
      kind,
      at,
      outcome,
      runId: runId ?? undefined,
      reason: reason ?? undefined,
    }));
  }

  async forgetSlotsBefore(time: number): Promise<void> {
    await this.db.deleteFrom('slots').where('at', '<', time).execute();
  }

  /** The last minute in which any scheduler looked at the workflows directory. */
  async watchedThrough(): Promise<number | undefined> {
    return (await this.db.selectFrom('schedule_watch').select('minute').executeTakeFirst())?.minute;
  }

  async setWatchedThrough(minute: number): Promise<void> {
    await this.db
      .insertInto('schedule_watch')
      .values({ id: 1, minute })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ minute }))
      .execute();
  }
}

async function writeSchedule(db: Database, file: string, columns: Partial<ScheduleColumns>): Promise<void> {
  await db
    .insertInto('schedules')
    .values({ file, version: 1, ...UNSET, ...columns })
    .onConflict((conflict) =>
      conflict.column('file').doUpdateSet((row) => ({ ...columns, version: row('schedules.version', '+', 1) })),
    )
    .execute();
}

async function replaceSchedule(db: Database, file: string, columns = UNSET): Promise<void> {
  await writeSchedule(db, file, columns);
  await db.deleteFrom('slots').where('file', '=', file).execute();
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
