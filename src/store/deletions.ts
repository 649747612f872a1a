import { sql } from 'kysely';
import type { StoredPlaces } from './places.ts';
import type { Database } from './tables.ts';

/** How long a deletion is remembered. A machine that is offline for longer keeps its copies of the files. */
const KEPT_MS = 90 * 24 * 3600 * 1000;
const BATCH = 500;

/** A run that has been deleted from a shared store. Other machines may still have its files. */
export interface Deletion {
  /** Increases in commit order. */
  readonly at: number;
  readonly key: string;
  readonly name: string;
  readonly id: string;
  readonly places: StoredPlaces;
}

export type DeletionMark = Pick<Deletion, 'at' | 'key'>;

/** Records a run tree's deletion. Call it in the deleting transaction, under the writer lock, before the events go. */
export async function noteDeletions(db: Database, rootKey: string): Promise<void> {
  const next = sql<number>`greatest((extract(epoch from clock_timestamp()) * 1000)::bigint, max(at) + 1)`;
  const { at } = await db.selectFrom('deletions').select(next.as('at')).executeTakeFirstOrThrow();
  await db
    .deleteFrom('deletions')
    .where('at', '<', at - KEPT_MS)
    .execute();
  const runs = await db
    .selectFrom('runs')
    .innerJoin('events', 'events.run_key', 'runs.key')
    .select(['run_key', 'name', 'id', 'body'])
    .where('root_key', '=', rootKey)
    .where('events.seq', '=', 1)
    .execute();
  const rows = runs.flatMap(({ body, ...run }) => {
    const places = JSON.parse(body).origin?.places;
    return places ? { ...run, at, places: JSON.stringify(places) } : [];
  });
  for (let from = 0; from < rows.length; from += BATCH)
    await db
      .insertInto('deletions')
      .values(rows.slice(from, from + BATCH))
      .execute();
}

export async function deletionsAfter(db: Database, { at, key }: DeletionMark): Promise<Deletion[]> {
  const later = db.selectFrom('deletions').selectAll().where(sql<boolean>`(at, run_key) > (${at}, ${key})`);
  const rows = await later.orderBy('at').orderBy('run_key').limit(BATCH).execute();
  return rows.map(({ run_key, places, ...row }) => ({ ...row, key: run_key, places: JSON.parse(places) }));
}
