import { type Claim, Conflict, type RunRow } from '../../store/store.ts';
import { StoreFailure } from '../../values/failure.ts';
import type { Engine } from '../context/engine.ts';
import { Journal } from '../journal/journal.ts';
import { commitAndLog } from '../journal/run-log.ts';
import { takeRun } from './take-run.ts';

/**
 * Takes a run that is queued or interrupted. `lost`: another process has it, or the queue is full. `held`: this process
 * cannot run it, and the run says why.
 */
export async function takeFromQueue(
  engine: Engine,
  row: RunRow,
  queue: Claim['queue'],
): Promise<{ readonly rested: Promise<void> } | 'lost' | 'held'> {
  try {
    const journal = await Journal.open(engine, row).catch((error) => failUnloadable(engine, row, error));
    if (!journal) return 'held';
    const taken = await takeRun(engine, journal, { queue: row.status === 'running' ? undefined : queue });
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

/** For a run that rests on a pull request, this comes first: it queues the run if there is news. */
export async function pollIfWatched(engine: Engine, row: RunRow): Promise<void> {
  if (row.pullRequestUrl) await (await import('./poll-pull-request.ts')).pollPullRequest(engine, row);
}

/** A run whose definition does not load can never start. It fails once, so that it holds up nothing behind it. */
async function failUnloadable(engine: Engine, row: RunRow, cause: unknown): Promise<undefined> {
  if (cause instanceof StoreFailure || !(cause instanceof Error)) throw cause;
  await Journal.failUnreadable(engine, row, `the run cannot be loaded: ${cause.message}`);
  return undefined;
}
