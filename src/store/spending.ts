import { type SelectQueryBuilder, sql } from 'kysely';
import type { RunRef } from '../run/events.ts';
import type { Spend } from '../run/spend.ts';
import type { Database, Tables } from './tables.ts';

/** One request to a model, or one launch of a coding agent. The row stays when its run is deleted. */
export interface SpendingTable {
  run_key: string;
  /** `operation.launch` for a coding agent, and otherwise the position of its event. */
  entry: string;
  at: number;
  root_key: string;
  project: string;
  workflow: string;
  run_id: string;
  root_workflow: string;
  root_id: string;
  agent: string | null;
  model: string | null;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  /** In billionths, so that sums are exact. It is the whole cost only if `is_unpriced` is 0. */
  nano_usd: number;
  is_uncounted: number;
  is_unpriced: number;
  is_estimated: number;
  is_cut_short: number;
  /** The figures are an agent's so far. The commit that records its usage replaces them. */
  is_running: number;
}

export interface SpendingEntry {
  readonly run: RunRef;
  readonly root: RunRef;
  readonly project: string;
  readonly entry: string;
  readonly at: number;
  readonly agent?: string;
  readonly model?: string;
  readonly spend: Spend;
}

/** A run with its descendants, or every run from a time on. */
export type SpendingScope = { readonly key: string; readonly isRoot: boolean } | { readonly since: number };

export interface SpendingTotal {
  /** Absent when there was no call. */
  readonly total?: Spend;
  /** How many of the calls are agents that still work. */
  readonly running: number;
}

export interface SpendingGroup {
  /** That of the root run. */
  readonly workflow: string;
  readonly agent?: string;
  readonly model?: string;
  readonly spend: Spend;
}

type Rows = SelectQueryBuilder<Tables, 'spending', object>;
type Sums = Required<Spend>;

/** What has been spent, by all runs on all machines. Budgets are checked against it. */
export class SpendingStore {
  constructor(private readonly db: Database) {}

  async total(scope: SpendingScope): Promise<SpendingTotal> {
    // An agent whose worker was lost may never be recorded, but it stops counting as one that works when its run does.
    const running = sql<number>`coalesce(sum(case when is_running = 0 then 0
      when exists (select 1 from runs where runs.key = spending.run_key and status = 'running') then 1 else 0 end), 0)`;
    const row = await withSums(this.within(scope)).select(running.as('running')).executeTakeFirstOrThrow();
    return { total: row.calls > 0 ? spendIn(row) : undefined, running: row.running };
  }

  /** The dearest first. */
  async groups(since: number): Promise<SpendingGroup[]> {
    const columns = ['root_workflow', 'agent', 'model'] as const;
    const rows = await withSums(this.within({ since })).select(columns).groupBy(columns).execute();
    return rows
      .map((row) => ({
        workflow: row.root_workflow,
        agent: row.agent ?? undefined,
        model: row.model ?? undefined,
        spend: spendIn(row),
      }))
      .sort((a, b) => b.spend.usd - a.spend.usd || a.workflow.localeCompare(b.workflow));
  }

  /** Tells every other process what an agent has used so far. */
  noteRunning(entry: SpendingEntry): Promise<void> {
    return writeSpending(this.db, entry, true);
  }

  /** The figures last noted for an agent whose usage has not been recorded. */
  async lastNoted(runKey: string, entry: string): Promise<{ spend: Spend; model?: string } | undefined> {
    const rows = this.db.selectFrom('spending').where('run_key', '=', runKey).where('entry', '=', entry);
    const row = await withSums(rows.where('is_running', '=', 1))
      .select('model')
      .groupBy('model')
      .executeTakeFirst();
    return row && { spend: spendIn(row), model: row.model ?? undefined };
  }

  /** Forgets an agent that has ended with nothing noted. */
  async dropIdle(runKey: string, entry: string): Promise<void> {
    const row = this.db.deleteFrom('spending').where('run_key', '=', runKey).where('entry', '=', entry);
    await row.where('is_running', '=', 1).where('input_tokens', '=', 0).where('nano_usd', '=', 0).execute();
  }

  private within(scope: SpendingScope): Rows {
    const rows = this.db.selectFrom('spending');
    if ('since' in scope) return rows.where('at', '>', scope.since);
    if (scope.isRoot) return rows.where('root_key', '=', scope.key);
    return rows.where(sql<boolean>`run_key in (with recursive family (key) as (
      select key from runs where key = ${scope.key}
      union all select runs.key from runs join family on runs.parent_key = family.key) select key from family)`);
  }
}

/** A row that has been recorded is final. */
export async function writeSpending(db: Database, given: SpendingEntry, isRunning = false): Promise<void> {
  const { run, root, project, entry, at, agent, model, spend } = given;
  const figures = {
    at,
    agent: agent ?? null,
    model: model ?? null,
    input_tokens: Math.round(spend.inputTokens),
    output_tokens: Math.round(spend.outputTokens),
    cached_tokens: Math.round(spend.cachedTokens),
    nano_usd: Math.round(spend.usd * 1e9),
    is_uncounted: spend.uncounted,
    is_unpriced: spend.unpriced,
    is_estimated: spend.estimated ?? 0,
    is_cut_short: spend.cutShort ?? 0,
    is_running: Number(isRunning),
  };
  const names = { workflow: run.name, run_id: run.id, root_workflow: root.name, root_id: root.id };
  await db
    .insertInto('spending')
    .values({ run_key: run.key, entry, root_key: root.key, project, ...names, ...figures })
    .onConflict((conflict) =>
      conflict.columns(['run_key', 'entry']).doUpdateSet(figures).where('spending.is_running', '=', 1),
    )
    .execute();
}

function withSums(rows: Rows): SelectQueryBuilder<Tables, 'spending', Sums> {
  const sum = (column: keyof SpendingTable): ReturnType<typeof sql<number>> =>
    sql`coalesce(sum(${sql.ref(column)}), 0)`;
  return rows.select([
    sql<number>`count(*)`.as('calls'),
    sum('input_tokens').as('inputTokens'),
    sum('output_tokens').as('outputTokens'),
    sum('cached_tokens').as('cachedTokens'),
    sum('is_uncounted').as('uncounted'),
    sum('nano_usd').as('usd'),
    sum('is_unpriced').as('unpriced'),
    sum('is_estimated').as('estimated'),
    sum('is_cut_short').as('cutShort'),
  ]);
}

function spendIn(sums: Sums): Spend {
  const { calls, inputTokens, outputTokens, cachedTokens, uncounted, usd, unpriced, estimated, cutShort } = sums;
  const spend = { calls, inputTokens, outputTokens, cachedTokens, uncounted, usd: usd / 1e9, unpriced };
  return { ...spend, ...(estimated > 0 && { estimated }), ...(cutShort > 0 && { cutShort }) };
}
