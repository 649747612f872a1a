import type { Compilable } from 'kysely';
import { isFinished, isSuccess } from '../run/status.ts';
import type { RunSummary } from '../run/views/summary.ts';
import { MASK } from '../values/secret-forms.ts';
import { writeDigest } from './digests.ts';
import { NO_QUEUE, writeDispatch } from './dispatches.ts';
import { executeAgain } from './execute-again.ts';
import { checkItemIsFree } from './items.ts';
import { releaseFollowers, stillAwaited, withholdDispatch } from './run-order.ts';
import { RunTimes } from './run-times.ts';
import { indexRuns, reindexRuns } from './run-words.ts';
import { writeSlotClaim } from './schedules.ts';
import { writeSpending } from './spending.ts';
import { type Claim, Conflict, type RunChange, type RunIdentity } from './store.ts';
import type { Database, RunsTable, Tables } from './tables.ts';

/** Keeps an insert under every database's limit on parameters. */
const EVENTS_PER_INSERT = 500;

/** Writes one change inside a transaction. Throws a `Conflict` if the run is not in the expected state. */
export async function writeChange(db: Database, change: RunChange): Promise<void> {
  if (change.slots) await writeSlotClaim(db, change.slots);
  if (change.claim?.queue) await checkQueueLimit(db, change.key, change.claim.queue);
  if (change.create && change.unless) await checkNoLiveRun(db, change.create.identity, change.unless);
  if (change.item) await checkItemIsFree(db, change.key, change.item);
  await (change.create ? insertRun(db, change, change.create) : updateRun(db, change));
  // Index again if a param is now masked: whoever queued the run may not have known that it was a secret.
  if (!change.create && change.summary?.params.includes(MASK)) await reindexRuns(db, [change.key]);

  for (let start = 0; start < change.events.length; start += EVENTS_PER_INSERT) {
    const bodies = change.events.slice(start, start + EVENTS_PER_INSERT);
    const parameters = bodies.flatMap((body, index) => [change.key, change.expectedSeq + start + index + 1, body]);
    const rows = (): Tables['events'][] => bodies.map(() => ({ run_key: '', seq: 0, body: '' }));
    await executeAgain(db, `events ${bodies.length}`, () => db.insertInto('events').values(rows()), parameters);
  }

  for (const entry of change.spending ?? []) await writeSpending(db, entry);
  if (change.digest) await writeDigest(db, change.key, change.digest);
  if (change.dispatch !== undefined) await writeDispatch(db, change.key, change.dispatch);
  if (change.dispatch && change.summary?.after) await withholdDispatch(db, change.key);
  if (change.summary && isSuccess(change.summary.status)) await releaseFollowers(db, change.key);
  if (change.pinned !== undefined) await db.deleteFrom('pinned_variables').where('run_key', '=', change.key).execute();
  if (change.pinned)
    await db.insertInto('pinned_variables').values({ run_key: change.key, body: change.pinned }).execute();
}

async function checkQueueLimit(db: Database, key: string, queue: NonNullable<Claim['queue']>): Promise<void> {
  const running = await db
    .selectFrom('runs')
    .select('owner')
    .where('status', '=', 'running')
    .where('queue', '=', queue.name)
    .whereRef('root_key', '=', 'key')
    .execute();
  const taken = running.filter(({ owner }) => !queue.ignoredOwners.includes(owner ?? '')).length;
  if (taken >= queue.limit) throw new Conflict(key, 'queue-full');
}

async function checkNoLiveRun(
  db: Database,
  { key, name, project }: RunIdentity,
  unless: RunChange['unless'],
): Promise<void> {
  const live = await new RunTimes(db).live(name, project);
  if (live.some(({ status }) => status === 'running')) throw new Conflict(key, 'already-running');
  if (live.length === 0) return;
  if (unless === 'queued') throw new Conflict(key, 'already-queued');
  // A run that was started for another machine shows as queued until a worker takes it.
  const started = await db.selectFrom('dispatches').select('run_key').where('queue', '=', NO_QUEUE).execute();
  const keys = new Set(started.map((row) => row.run_key));
  if (live.some((row) => keys.has(row.key))) throw new Conflict(key, 'already-running');
}

async function insertRun(db: Database, change: RunChange, create: NonNullable<RunChange['create']>): Promise<void> {
  const {
    key,
    name,
    id,
    parentKey,
    rootKey,
    definition,
    project,
    queue,
    queueKey = queue,
    labels,
    createdAt,
  } = create.identity;
  if (!change.summary) throw new Error('a new run needs a summary');
  const row = {
    key,
    name,
    id,
    parent_key: parentKey ?? null,
    root_key: rootKey,
    definition,
    project,
    queue: queueKey,
    labels: JSON.stringify(labels),
    created_at: createdAt,
    seq: change.events.length,
    epoch: change.claim ? 1 : 0,
    owner: change.claim?.owner ?? null,
    is_indexed: 1,
    item: create.itemKey ?? null,
    awaits: change.summary.after ? await stillAwaited(db, change.summary.after.key) : null,
    ...summaryColumns(change.summary),
  };
  const inserted = await db
    .insertInto('runs')
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  if (!inserted.numInsertedOrUpdatedRows) throw new Conflict(key, 'exists');
  await indexRuns(db, [row]);
  await db
    .insertInto('definitions')
    .values({ hash: definition, body: create.definitionText })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function updateRun(db: Database, change: RunChange): Promise<void> {
  const { key, expectedSeq, expectedEpoch, summary, claim } = change;
  const seq = expectedSeq + change.events.length;
  if (!claim && expectedEpoch !== undefined) {
    const columns = { seq, ...(summary && summaryColumns(summary)) };
    const advance = (): Compilable =>
      db
        .updateTable('runs')
        .set(columns)
        .where('key', '=', key)
        .where('seq', '=', expectedSeq)
        .where('epoch', '=', expectedEpoch);
    const parameters = [...Object.values(columns), key, expectedSeq, expectedEpoch];
    const { numAffectedRows } = await executeAgain(db, summary ? 'summarise' : 'advance', advance, parameters);
    if (!numAffectedRows) throw new Conflict(key, 'changed');
    return;
  }
  let update = db
    .updateTable('runs')
    .set({ seq, ...(summary && summaryColumns(summary)) })
    .where('key', '=', key)
    .where('seq', '=', expectedSeq);
  if (expectedEpoch !== undefined) update = update.where('epoch', '=', expectedEpoch);
  if (claim) update = update.set((row) => ({ owner: claim.owner, epoch: row('epoch', '+', 1) }));
  if (!(await update.executeTakeFirst()).numUpdatedRows) throw new Conflict(key, 'changed');
}

function summaryColumns(
  summary: RunSummary,
): Pick<RunsTable, 'summary' | 'status' | 'queued_at' | 'waiting_since' | 'due_at' | 'finished_at'> {
  return {
    summary: JSON.stringify(summary),
    status: summary.status,
    // A run that waits for a usage limit is behind all that could start now.
    queued_at: summary.resumesAt ?? summary.placeInQueue ?? summary.queuedAt ?? null,
    waiting_since: summary.openTasks[0]?.openedAt ?? null,
    due_at: summary.dueAt ?? null,
    finished_at: (isFinished(summary.status) && summary.endedAt) || null,
  };
}
