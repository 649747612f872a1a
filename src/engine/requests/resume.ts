import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { MARK_VARIABLE } from '../../process/mark.ts';
import { suits } from '../../run/placement.ts';
import type { Claim, RunRow } from '../../store/store.ts';
import { Conflict } from '../../store/store.ts';
import { StoreFailure } from '../../values/failure.ts';
import { takeRun } from '../drive/take-run.ts';
import { CARRY_ON_COMMAND, type Engine } from '../engine.ts';
import { Journal } from '../journal/journal.ts';
import { unloadableEntry } from '../journal/outbox-entries.ts';
import { fleet, sharedLimit } from '../placement/fleet.ts';
import { commitAndLog } from './enqueue.ts';
import { isInterrupted } from './find-run.ts';

const SLOT_POLL_MS = 200;

/** With a run, only a scheduler that may take it counts. */
export async function isSchedulerUp(engine: Engine, row?: RunRow): Promise<boolean> {
  const { store, site } = engine;
  if (site && row?.placement) return (await fleet(engine)).some((each) => !each.worker && suits(each, row.placement));
  return (await store.processes.living(await store.schedulers())).length > 0;
}

/** Whether a process of this home that is no worker may drive the run. */
export function isForThisHome({ site }: Engine, { placement }: RunRow): boolean {
  return !site || suits({ filesystem: site.filesystem }, placement);
}

/** Sees to it that a run which needs a process gets one: a scheduler if there is one, and otherwise one of its own. */
export async function ensureCarriedOn(engine: Engine, key: string): Promise<void> {
  const row = await engine.store.run(key);
  if (!row || !needsProcess(row) || !isForThisHome(engine, row) || (await isSchedulerUp(engine, row))) return;
  const { variables, settings } = engine.host;
  // Without the mark it is no part of a step that may have started it, and does not end with that step.
  const env = { ...Object.fromEntries(variables), ...settings.locator, [MARK_VARIABLE]: undefined };
  const child = spawn(process.execPath, [engine.program.entry, CARRY_ON_COMMAND, key], {
    cwd: '/',
    env,
    detached: true,
    stdio: 'ignore',
  });
  await new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
  child.unref();
}

/** Waits for a slot in the run's queue, and drives the run until it rests. */
export async function carryOn(engine: Engine, key: string): Promise<void> {
  for (let row = await engine.store.run(key); row && needsProcess(row); row = await engine.store.run(key)) {
    const running = (await engine.store.listRuns({ statuses: ['running'] })).filter((run) => run.queue === row.queue);
    // With no scheduler nobody adopts a dead run, so its slot would never come free.
    const ignoredOwners = running.filter(isInterrupted).map((run) => run.owner ?? '');
    const limit = sharedLimit(engine, await fleet(engine), row.queue);
    if (row.status === 'running' || running.length - ignoredOwners.length < limit) {
      const taken = await takeFromQueue(engine, row, { name: row.queue, limit, ignoredOwners });
      if (taken === 'held') return;
      if (taken !== 'lost') return taken.rested;
    } else if (await isSchedulerUp(engine, row)) {
      return;
    }
    await sleep(SLOT_POLL_MS);
  }
}

function needsProcess(row: RunRow): boolean {
  return row.status === 'queued' || isInterrupted(row);
}

/**
 * Takes a run that is queued or interrupted. `lost`: a rival has it, or the queue is full. `held`: this process cannot
 * run it, and the run says why.
 */
export async function takeFromQueue(
  engine: Engine,
  row: RunRow,
  queue: Claim['queue'],
): Promise<{ readonly rested: Promise<void> } | 'lost' | 'held'> {
  try {
    const journal = await Journal.open(engine.store, row).catch((error) => failUnloadable(engine, row, error));
    if (!journal) return 'held';
    const taken = await takeRun(engine, journal, { queue: row.status === 'queued' ? queue : undefined });
    if ('rested' in taken) return taken;
    if ('isElsewhere' in taken) return 'held';
    if (journal.state.held !== taken.problem) journal.stage({ type: 'run.held', reason: taken.problem });
    await commitAndLog(journal);
    return 'held';
  } catch (error) {
    if (error instanceof Conflict) return 'lost';
    throw error;
  }
}

/** A run whose definition does not load can never start. It fails once, so that it holds up nothing behind it. */
async function failUnloadable({ store }: Engine, row: RunRow, cause: unknown): Promise<undefined> {
  if (cause instanceof StoreFailure || !(cause instanceof Error)) throw cause;
  const at = Date.now();
  const error = `the run cannot be loaded: ${cause.message}`;
  const { trigger, params, queuedAt, startedAt } = row;
  await store.commit([
    {
      key: row.key,
      expectedSeq: row.seq,
      events: [JSON.stringify({ type: 'run.ended', status: 'failed', error, at })],
      summary: { status: 'failed', trigger, params, queuedAt, startedAt, endedAt: at, error, openTasks: [] },
      outbox: [unloadableEntry(row, error, at)],
      dispatch: null,
    },
  ]);
  return undefined;
}
