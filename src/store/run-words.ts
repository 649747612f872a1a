import { type Compilable, type Expression, sql } from 'kysely';
import { wordsOfRun } from '../run/views/search-words.ts';
import type { RunSummary } from '../run/views/summary.ts';
import { executeAgain } from './execute-again.ts';
import type { Database, RunsTable } from './tables.ts';

/** The search index: a row for each word of each run that has no parent. */
export interface RunWordsTable {
  run_key: string;
  word: string;
  /** The run's creation time, so that the index holds each word's runs in list order. */
  created_at: number;
}

const INDEXED_COLUMNS = ['key', 'parent_key', 'name', 'id', 'labels', 'summary', 'created_at'] as const;

const ROWS_PER_INSERT = 200;
const RUNS_PER_TRANSACTION = 1000;

/** Reads only the run's row, where secrets are masked. */
export async function indexRuns(
  db: Database,
  runs: readonly Pick<RunsTable, (typeof INDEXED_COLUMNS)[number]>[],
): Promise<void> {
  const roots = runs.filter((run) => run.parent_key === null);
  const rows = roots.flatMap(({ key, name, id, labels, summary, created_at }) => {
    const { params, title }: RunSummary = JSON.parse(summary);
    return wordsOfRun({ name, id, labels: JSON.parse(labels), params, title }).map((word) => [key, word, created_at]);
  });
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const batch = rows.slice(start, start + ROWS_PER_INSERT);
    const insert = (): Compilable =>
      db.insertInto('run_words').values(batch.map(() => ({ run_key: '', word: '', created_at: 0 })));
    await executeAgain(db, `run_words ${batch.length}`, insert, batch.flat());
  }
}

export async function unindexRun(db: Database, key: string): Promise<void> {
  await db.deleteFrom('run_words').where('run_key', '=', key).execute();
}

export async function reindexRuns(db: Database, keys: readonly string[] | Expression<string>): Promise<void> {
  // The update locks the rows, so that no commit can mask a param between reading and indexing them.
  const marked = db.updateTable('runs').set({ is_indexed: 1 }).where('key', 'in', keys);
  const runs = await marked.returning(INDEXED_COLUMNS).execute();
  const markedKeys = runs.map(({ key }) => key);
  if (runs.length > 0) await db.deleteFrom('run_words').where('run_key', 'in', markedKeys).execute();
  await indexRuns(db, runs);
}

/** Adds the runs that an earlier version stored. One of its processes may have gone on storing them after the upgrade. */
export async function completeIndex(db: Database): Promise<void> {
  // A literal, because the planner cannot match a bound value to the partial index.
  const missing = db.selectFrom('runs').select('key').where(sql<boolean>`is_indexed = 0`);
  const batch = missing.limit(RUNS_PER_TRANSACTION).$asScalar();
  while (await missing.limit(1).executeTakeFirst()) {
    await db.transaction().execute((transaction) => reindexRuns(transaction, batch));
    // SQLite is synchronous, so yield, or a long history would block the event loop.
    await new Promise(setImmediate);
  }
}
