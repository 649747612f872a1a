import { sql } from 'kysely';
import type { SpendingTable } from '../spending.ts';
import type { Database } from '../tables.ts';

const BATCH = 200;

/** Makes the table of spending, and fills it from the journals of the runs that have spent anything. */
export async function createSpending(db: Database): Promise<void> {
  for (const statement of [
    `create table spending (
      run_key text not null, entry text not null, at bigint not null, root_key text not null, project text not null,
      workflow text not null, run_id text not null, root_workflow text not null, root_id text not null,
      agent text, model text, input_tokens bigint not null, output_tokens bigint not null,
      cached_tokens bigint not null, nano_usd bigint not null, is_uncounted integer not null,
      is_unpriced integer not null, is_estimated integer not null, is_cut_short integer not null,
      is_running integer not null, primary key (run_key, entry))`,
    'create index spending_by_time on spending (at)',
    'create index spending_by_root on spending (root_key)',
  ]) {
    await sql.raw(statement).execute(db);
  }
  const runs = await db
    .selectFrom('runs')
    .innerJoin('runs as root', 'root.key', 'runs.root_key')
    .select(['runs.key as run_key', 'runs.root_key', 'runs.project', 'runs.name as workflow', 'runs.id as run_id'])
    .select(['root.name as root_workflow', 'root.id as root_id'])
    .where('runs.summary', 'like', '%"spend":%')
    .execute();
  for (const run of runs) {
    const events = await db
      .selectFrom('events')
      .select(['seq', 'body'])
      .where('run_key', '=', run.run_key)
      .where('body', 'like', '%"type":"usage.recorded"%')
      .orderBy('seq')
      .execute();
    const rows = events.flatMap(({ seq, body }) => figuresIn(seq, body).map((figures) => ({ ...run, ...figures })));
    for (let from = 0; from < rows.length; from += BATCH) {
      const insert = db.insertInto('spending').values(rows.slice(from, from + BATCH));
      await insert.onConflict((conflict) => conflict.doNothing()).execute();
    }
  }
}

type Figures = Omit<
  SpendingTable,
  'run_key' | 'root_key' | 'project' | 'workflow' | 'run_id' | 'root_workflow' | 'root_id'
>;

/** One damaged event must not keep the store from opening. */
function figuresIn(seq: number, body: string): Figures[] {
  try {
    const { type, at, operation, launch, source, spend } = JSON.parse(body);
    if (type !== 'usage.recorded') return [];
    const isAgent = launch !== undefined;
    return [
      {
        entry: isAgent ? `${operation}.${launch}` : String(seq),
        at,
        agent: isAgent ? source : null,
        model: isAgent ? null : source,
        input_tokens: Math.round(spend.inputTokens),
        output_tokens: Math.round(spend.outputTokens),
        cached_tokens: Math.round(spend.cachedTokens),
        nano_usd: Math.round(spend.usd * 1e9),
        is_uncounted: spend.uncounted,
        is_unpriced: spend.unpriced,
        is_estimated: 0,
        is_cut_short: 0,
        is_running: 0,
      },
    ];
  } catch {
    return [];
  }
}
