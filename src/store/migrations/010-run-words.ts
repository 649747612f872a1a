import { sql } from 'kysely';
import type { Database, SqlDialect } from '../tables.ts';

/** Makes the search index, empty. The first search fills it, so that a long history does not delay opening the store. */
export async function createRunWords(db: Database, dialect: SqlDialect): Promise<void> {
  // A prefix is a range of the index only if words sort by their bytes, which is SQLite's default.
  const [collation, layout] = dialect === 'postgres' ? ['collate "C"', ''] : ['', 'without rowid'];
  for (const statement of [
    `create table run_words (
      run_key text not null, word text ${collation} not null, created_at bigint not null,
      primary key (run_key, word)) ${layout}`,
    'create index run_words_by_word on run_words (word, created_at, run_key)',
    'alter table runs add column is_indexed integer not null default 0',
    'create index runs_unindexed on runs (is_indexed) where is_indexed = 0',
  ]) {
    await sql.raw(statement).execute(db);
  }
}
