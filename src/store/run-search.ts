import { type Expression, type RawBuilder, sql } from 'kysely';
import { filtered, firstAmong, inListOrder, inPeriod, type RunSelect, whereAttributes } from './run-queries.ts';
import { completeIndex } from './run-words.ts';
import type { RunFilter } from './store.ts';
import type { Database } from './tables.ts';

/** Fewer rows than this are quick to read and sort whole. */
const MANY_ROWS = 500;
/** The most index scans for one search. Each word that starts with a term needs one. */
const MAX_SCANS = 32;

/**
 * Narrows a query of runs to those that pass the filter and have, for each term, a word that begins with it. Neither
 * database can tell how common a prefix is, so this counts a little way and starts from what is rarest:
 *
 * - a rare term: its few index rows are sorted;
 * - a common term: the index has each of its words' runs in order, and each word is read only as far as the page goes;
 * - a rare workflow or status, or terms that begin very many words: runs are read in order until the page is full.
 */
export async function matching(
  db: Database,
  filter: RunFilter,
  terms: readonly string[],
): Promise<(query: RunSelect) => RunSelect> {
  await completeIndex(db);
  const starts = await startingPoints(db, filter, terms);
  if (!starts) return (query) => filtered(query.where(hasTerms('runs.key', terms)), filter);

  const run = whereAttributes(db.selectFrom('runs').selectAll(), filter).where(sql<boolean>`key = found.run_key`);
  const scans = starts.map(
    (start) => sql`(select distinct created_at, run_key as key from run_words as found
      where ${start} and ${inPeriod(filter, 'run_key')} and ${hasTerms('found.run_key', terms)}
        and ${isAny(run.clearSelect().select('key'))}
      order by ${inListOrder(filter, 'run_key')} ${limitOf(filter)})`,
  );
  return (query) => firstAmong(query, scans, filter);
}

/** Index conditions that together cover every match, or `undefined` if scanning the runs is cheaper. */
async function startingPoints(
  db: Database,
  filter: RunFilter,
  terms: readonly string[],
): Promise<RawBuilder<boolean>[] | undefined> {
  const counted: { term: string; rows: number }[] = [];
  for (const term of terms) {
    const rows = db.selectFrom('run_words').select('word').where(beginsWith(term)).orderBy('word');
    counted.push({ term, rows: await countOf(db, rows.limit(MANY_ROWS)) });
  }
  const [rarest] = counted.toSorted((a, b) => a.rows - b.rows);
  if (rarest && rarest.rows < MANY_ROWS) return [beginsWith(rarest.term)];

  const runs = filtered(db.selectFrom('runs').selectAll(), { ...filter, limit: MANY_ROWS });
  if ((await countOf(db, runs.clearSelect().select('key'))) < MANY_ROWS) return undefined;

  for (const term of terms) {
    const words = await wordsBeginning(db, term);
    if (words.length > 0 && words.length <= MAX_SCANS) return words.map((word) => sql<boolean>`word = ${word}`);
  }
  return undefined;
}

/** The words that start with a term, up to one past the limit. A skip scan, as `distinct` reads every row. */
async function wordsBeginning(db: Database, term: string): Promise<string[]> {
  const end = endOf(term);
  const { rows } = await sql<{ word: string }>`
    with recursive words (word) as (
      select (select word from run_words where ${beginsWith(term)} order by word limit 1)
      union all
      select (select later.word from run_words as later where later.word > words.word and later.word < ${end}
        order by later.word limit 1)
      from words where words.word is not null)
    select word from words where word is not null limit ${MAX_SCANS + 1}`.execute(db);
  return rows.map(({ word }) => word);
}

function hasTerms(keyColumn: string, terms: readonly string[]): RawBuilder<boolean> {
  const has = (term: string): RawBuilder<boolean> =>
    isAny(sql`(select word from run_words where run_key = ${sql.ref(keyColumn)} and ${beginsWith(term)} limit 1)`);
  return sql`${sql.join(terms.map(has), sql` and `)}`;
}

/** For a subquery of at most one value. Unlike `exists`, PostgreSQL cannot turn it into a join of whole tables. */
function isAny(subquery: Expression<unknown>): RawBuilder<boolean> {
  return sql`${subquery} is not null`;
}

function beginsWith(term: string): RawBuilder<boolean> {
  return sql`word >= ${term} and word < ${endOf(term)}`;
}

/** The first text that sorts after all those that begin with the term. */
function endOf(term: string): string {
  return term.replace(/.$/su, (last) => String.fromCodePoint((last.codePointAt(0) ?? 0) + 1));
}

function limitOf({ limit }: RunFilter): RawBuilder<unknown> {
  return limit === undefined ? sql`` : sql`limit ${limit}`;
}

async function countOf(db: Database, subquery: Expression<unknown>): Promise<number> {
  const { rows } = await sql<{ count: number }>`select count(*) as count from ${subquery} as counted`.execute(db);
  return rows[0]?.count ?? 0;
}
