import { isFinished, isSuccess, type RunStatus } from '../run/status.ts';
import { Refusal } from '../values/failure.ts';
import { runLabel } from '../workflow/full-name.ts';
import type { Database } from './tables.ts';

/** Refuses a commit while another run has the item. */
export interface ItemClaim {
  readonly key: string;
  /** Even a run that failed or was stopped keeps the item. */
  readonly isOnce?: boolean;
}

export interface ItemHolder {
  readonly name: string;
  readonly id: string;
  readonly status: RunStatus;
}

export class ItemTaken extends Refusal {
  constructor(readonly holder: ItemHolder) {
    const { name, id, status } = holder;
    super('conflict', `its item already has the run ${runLabel({ name, id })} (${status.replace('_', ' ')})`);
  }

  /** For `catch`, where a taken item is no error. */
  static orThrow(error: unknown): ItemTaken {
    if (error instanceof ItemTaken) return error;
    throw error;
  }
}

export async function checkItemIsFree(db: Database, runKey: string, { key, isOnce }: ItemClaim): Promise<void> {
  const others = await db
    .selectFrom('runs')
    .select(['name', 'id', 'status', 'due_at'])
    .where('item', '=', key)
    .where('key', '<>', runKey)
    .orderBy('created_at', 'desc')
    .execute();
  // A finished run that is due has an automatic retry to come.
  const holder = others.find(({ status, due_at }) => isOnce || !isFinished(status) || isSuccess(status) || due_at);
  if (holder) throw new ItemTaken({ name: holder.name, id: holder.id, status: holder.status });
  const deleted = db.selectFrom('done_items').select(['name', 'id', 'status']).where('item', '=', key);
  const done = await deleted.executeTakeFirst();
  if (done && (isOnce || isSuccess(done.status))) throw new ItemTaken(done);
}

/** An item keeps its run's outcome when that is deleted, or old work would start again as history is pruned. */
export async function keepDoneItem(db: Database, runKey: string): Promise<void> {
  const query = db.selectFrom('runs').select(['item', 'name', 'id', 'status']).where('key', '=', runKey);
  const { item, name, id, status } = await query.executeTakeFirstOrThrow();
  if (item === null || !isFinished(status)) return;
  const outcome = { name, id, status };
  await db
    .insertInto('done_items')
    .values({ item, ...outcome })
    .onConflict((conflict) => (isSuccess(status) ? conflict.column('item').doUpdateSet(outcome) : conflict.doNothing()))
    .execute();
}
