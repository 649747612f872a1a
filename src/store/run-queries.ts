import { type SelectQueryBuilder, sql } from 'kysely';
import type { RunSummary } from '../run/summary.ts';
import { noteDeletions } from './deletions.ts';
import { fileTables } from './files.ts';
import type { RunFilter, RunRow } from './store.ts';
import type { Database, RunsTable, Tables } from './tables.ts';

type RunQuery = SelectQueryBuilder<Tables, 'runs', RunsTable>;

export async function selectRuns(db: Database, narrow: (query: RunQuery) => RunQuery): Promise<RunRow[]> {
  return (await narrow(db.selectFrom('runs').selectAll()).execute()).map(toRow);
}

export function filtered(query: RunQuery, filter: RunFilter): RunQuery {
  const { name, statuses, idContains, from, to, parentKey, after, limit } = filter;
  let narrowed = parentKey ? query.where('parent_key', '=', parentKey) : query.where('parent_key', 'is', null);
  if (name !== undefined) narrowed = narrowed.where('name', '=', name);
  if (statuses) narrowed = narrowed.where('status', 'in', statuses);
  // Not LIKE, whose wildcards and treatment of case differ between databases.
  if (idContains) narrowed = narrowed.where(sql<boolean>`replace(id, ${idContains}, '') <> id`);
  if (from !== undefined) narrowed = narrowed.where('created_at', '>=', from);
  if (to !== undefined) narrowed = narrowed.where('created_at', '<', to);
  if (after) narrowed = narrowed.where(sql<boolean>`(created_at, key) < (${after.createdAt}, ${after.key})`);
  narrowed = narrowed.orderBy('created_at', 'desc').orderBy('key', 'desc');
  return limit === undefined ? narrowed : narrowed.limit(limit);
}

export async function deleteRunTree(
  db: Database,
  key: string,
  expectedSeq: number,
  hasFiles: boolean,
): Promise<string[]> {
  // A write, so that no append can come between this comparison and the deletion.
  const hold = db.updateTable('runs').set({ seq: expectedSeq }).where('key', '=', key).where('seq', '=', expectedSeq);
  if (!(await hold.where('root_key', '=', key).executeTakeFirst()).numUpdatedRows) return [];
  const runs = await db.selectFrom('runs').select(['key', 'definition']).where('root_key', '=', key).execute();
  const keys = db.selectFrom('runs').select('key').where('root_key', '=', key);
  if (hasFiles) await noteDeletions(db, key);
  await db.deleteFrom('events').where('run_key', 'in', keys).execute();
  await db.deleteFrom('pinned_variables').where('run_key', 'in', keys).execute();
  await db.deleteFrom('dispatches').where('run_key', 'in', keys).execute();
  await db.deleteFrom('runs').where('root_key', '=', key).execute();
  // After the runs, whose deletion has waited for any push that was under way.
  for (const table of hasFiles ? fileTables : []) {
    await db
      .deleteFrom(table)
      .where(sql<boolean>`run_key = any(${runs.map((run) => run.key)})`)
      .execute();
  }
  for (const hash of new Set(runs.map((run) => run.definition))) {
    const user = await db.selectFrom('runs').select('key').where('definition', '=', hash).limit(1).executeTakeFirst();
    if (!user) await db.deleteFrom('definitions').where('hash', '=', hash).execute();
  }
  return runs.map((run) => run.key);
}

function toRow(row: RunsTable): RunRow {
  return {
    ...(JSON.parse(row.summary) as RunSummary),
    key: row.key,
    name: row.name,
    id: row.id,
    parentKey: row.parent_key ?? undefined,
    rootKey: row.root_key,
    definition: row.definition,
    queue: row.queue,
    labels: JSON.parse(row.labels),
    createdAt: row.created_at,
    seq: row.seq,
    epoch: row.epoch,
    owner: row.owner ?? undefined,
  };
}
