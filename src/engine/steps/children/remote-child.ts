import type { Fact } from '../../../run/events.ts';
import { Conflict, type RunRow } from '../../../store/store.ts';
import type { Caller } from '../../drive/owned-run.ts';
import { Journal } from '../../journal/journal.ts';
import { fleet } from '../../placement/fleet.ts';
import { followRun } from '../../placement/follow.ts';
import { missingMachine } from '../../placement/why-elsewhere.ts';
import { commitAndLog } from '../../requests/enqueue.ts';
import type { StepAttempt } from '../body.ts';
import { directoriesOf } from './errand.ts';
import { inheritanceFor, refuseSecrets } from './inheritance.ts';

/** Has a worker drive a child, and waits until it rests. `stop` is what the child is told if the attempt is ended. */
export async function awaitRemoteChild(
  attempt: StepAttempt,
  child: Journal,
  caller: Caller,
  stop: (child: Journal) => Fact[],
): Promise<void> {
  const { work, signal, step } = attempt;
  const { engine, log } = work.run;
  const { status, inheritance } = child.state;
  // After a crash of the parent's process, a worker may have it already.
  if (!inheritance || (status !== 'queued' && status !== 'running')) {
    refuseSecrets(child.state, work.run);
    const dirs = await directoriesOf(child.state);
    child.stage({ type: 'run.handed-over', inheritance: inheritanceFor(attempt, child.state, caller, dirs) });
  }
  await commitAndLog(child);

  const look = async (row: RunRow): Promise<boolean> => {
    const isDriven = row.status === 'running' && !row.isOrphaned;
    const missing = isDriven ? undefined : missingMachine(await fleet(engine), row);
    if (missing) log.notice(`step "${step.name}" waits for child run ${row.name}:${row.id}: ${missing.message}`);
    // A parent that has only been dropped by this process still wants its child.
    if (!signal.aborted || work.driver.isOver) return false;
    try {
      const journal = await Journal.open(engine.store, row);
      for (const fact of stop(journal)) journal.stage(fact);
      if (row.startedAt === undefined)
        journal.stage({ type: 'run.ended', status: 'aborted', error: 'the run was stopped' });
      await commitAndLog(journal);
    } catch (error) {
      if (error instanceof Conflict) return false;
      throw error;
    }
    // Its handlers run when its machine is back, and the parent does not wait for that.
    return missing !== undefined;
  };
  const rested = followRun(engine, child.key, { look, isOver: (): boolean => work.driver.isOver });
  await (engine.slots?.lendDuring(attempt, rested) ?? rested);
  await child.catchUp();
}
