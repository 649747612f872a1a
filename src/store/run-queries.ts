import { type Expression, type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import { queueName } from '../run/queue-key.ts';
import type { RunStatus } from '../run/status.ts';
import type { RunSummary } from '../run/views/summary.ts';
import { noteDeletions } from './deletions.ts';
import { fileTables } from './files.ts';
import { keepDoneItem } from './items.ts';
import { unindexRun } from './run-words.ts';
import type { RunFilter, RunRow } from './store.ts';
import type { Database, RunsTable, Tables } from './tables.ts';

export type RunSelect = SelectQueryBuilder<Tables, 'runs', RunsTable>;

export async function selectRuns(db: Database, narrow: (query: RunSelect) => RunSelect): Promise<RunRow[]> {
  return (await narrow(db.selectFrom('runs').selectAll()).execute()).map(toRow);
}

/** Applies all of the filter but its search terms. */
export function filtered(query: RunSelect, filter: RunFilter): RunSelect {
  const { statuses = [], limit, isOldestFirst } = filter;
  if (statuses.length > 1) {
    // An index has the runs of one status in order, but not those of several.
    const keysOf = (status: RunStatus): Expression<unknown> =>
      filtered(query, { ...filter, statuses: [status] })
        .clearSelect()
        .select('key');
    return firstAmong(query, [...new Set(statuses)].map(keysOf), filter);
  }
  // Every row has the same parent, but PostgreSQL sees that an index is in order only if that column is named too.
  const ordered = query.orderBy('parent_key', isOldestFirst ? 'asc' : 'desc').orderBy(inListOrder(filter));
  const narrowed = whereAttributes(ordered, filter).where(inPeriod(filter));
  return limit === undefined ? narrowed : narrowed.limit(limit);
}

/** Merges lists of keys, each a subquery with a column `key`, into one page of runs. */
export function firstAmong(query: RunSelect, lists: readonly Expression<unknown>[], filter: RunFilter): RunSelect {
  const selects = lists.map((list) => sql`select key from ${list} as list`);
  const found = query
    .where('key', 'in', sql<string>`(${sql.join(selects, sql` union all `)})`)
    .orderBy(inListOrder(filter));
  return filter.limit === undefined ? found : found.limit(filter.limit);
}

export function whereAttributes(
  query: RunSelect,
  { name, project, statuses, idContains, parentKey }: RunFilter,
): RunSelect {
  let narrowed = parentKey ? query.where('parent_key', '=', parentKey) : query.where('parent_key', 'is', null);
  if (name !== undefined) narrowed = narrowed.where('name', '=', name);
  if (project !== undefined) narrowed = narrowed.where('project', '=', project);
  if (statuses) narrowed = narrowed.where('status', 'in', statuses);
  // Not LIKE, whose wildcards and treatment of case differ between databases.
  if (idContains) narrowed = narrowed.where(sql<boolean>`replace(id, ${idContains}, '') <> id`);
  return narrowed;
}

/** The condition for the filter's dates and its pagination cursor. */
export function inPeriod({ from, to, after, isOldestFirst }: RunFilter, keyColumn = 'key'): RawBuilder<boolean> {
  const bounds = [sql`true`];
  if (from !== undefined) bounds.push(sql`created_at >= ${from}`);
  if (to !== undefined) bounds.push(sql`created_at < ${to}`);
  if (after) {
    const past = isOldestFirst ? sql`>` : sql`<`;
    bounds.push(sql`(created_at, ${sql.ref(keyColumn)}) ${past} (${after.createdAt}, ${after.key})`);
  }
  return sql`${sql.join(bounds, sql` and `)}`;
}

export function inListOrder({ isOldestFirst }: RunFilter, keyColumn = 'key'): RawBuilder<unknown> {
  const direction = isOldestFirst ? sql`asc` : sql`desc`;
  return sql`created_at ${direction}, ${sql.ref(keyColumn)} ${direction}`;
}

export async function deleteRunTree(
  db: Database,
  key: string,
  expectedSeq: number,
  hasFiles: boolean,
): Promise<string[]> {
  // A no-op update locks the row, so that nothing can be appended between this check and the deletion.
  const hold = db.updateTable('runs').set({ seq: expectedSeq }).where('key', '=', key).where('seq', '=', expectedSeq);
  if (!(await hold.where('root_key', '=', key).executeTakeFirst()).numUpdatedRows) return [];
  const runs = await db.selectFrom('runs').select(['key', 'definition']).where('root_key', '=', key).execute();
  const keys = db.selectFrom('runs').select('key').where('root_key', '=', key);
  if (hasFiles) await noteDeletions(db, key);
  await db.deleteFrom('events').where('run_key', 'in', keys).execute();
  await db.deleteFrom('pinned_variables').where('run_key', 'in', keys).execute();
  await db.deleteFrom('dispatches').where('run_key', 'in', keys).execute();
  await db.deleteFrom('trace_exports').where('run_key', 'in', keys).execute();
  await unindexRun(db, key);
  await keepDoneItem(db, key);
  await db.deleteFrom('runs').where('root_key', '=', key).execute();
  // Delete the files last: deleting the runs has waited for any upload that was in progress.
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
    project: row.project,
    queue: queueName(row.queue),
    queueKey: row.queue,
    labels: JSON.parse(row.labels),
    createdAt: row.created_at,
    seq: row.seq,
    epoch: row.epoch,
    owner: row.owner ?? undefined,
    isBlocked: row.awaits ? true : undefined,
  };
}
