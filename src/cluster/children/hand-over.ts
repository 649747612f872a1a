import { isAlive } from '../../process/identity.ts';
import { isResting } from '../../run/agent-waits.ts';
import { isWantedAgain } from '../../run/children.ts';
import type { DriveResult } from '../../run/events.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { CallingStep } from '../../runtime/context/owned-run.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { fleet } from '../placement/fleet.ts';
import { missingMachine } from '../placement/why-elsewhere.ts';
import { directoriesOf } from './file-locations.ts';
import { inheritanceFor, refuseSecrets } from './inheritance.ts';

/** A worker's death commits nothing, so a parent that waits for a child to stop looks at it again this often. */
const RECHECK_MS = 5000;
/** Has no lease, so any worker may take its runs. */
const NOBODY = 'nobody';

export async function handOver(child: Journal, caller: CallingStep): Promise<DriveResult | undefined> {
  const { run, work, driver } = caller;
  const { status, inheritance, halt, startedAt } = child.state;
  if (halt && startedAt === undefined) {
    // A run that never started has nothing to clean up.
    child.stage({ type: 'run.ended', status: 'aborted', error: 'the run was stopped' });
    await commitAndLog(child);
    return undefined;
  }
  if (!inheritance || isResting(child.state) || (status !== 'queued' && status !== 'running')) {
    // As it is stored, a param that holds a secret reads as a mask.
    if (run.journal.secrets.size > 0) await openEnvironment(run.engine, child, run.environment);
    if (!halt) refuseSecrets(child.state, run);
    const inherited = work && inheritanceFor(work, child.state, caller, await directoriesOf(child.state));
    child.stage({ type: 'run.handed-over', inheritance: inherited });
    if (await hasStaleOwner(run.engine, child)) child.stageClaim({ owner: NOBODY });
    await commitAndLog(child);
  }

  const row = await run.engine.store.run(child.key);
  const isDriven = row?.status === 'running' && !row.isOrphaned && !row.isParked;
  const missing = row && !isDriven ? missingMachine(await fleet(run.engine), row) : undefined;
  if (row && missing && work)
    run.log.notice(`step "${work.node.step.name}" waits for child run ${runLabel(row)}: ${missing.message}`);
  if (!halt || isWantedAgain(run.journal.state, child.state)) return { status: 'running' };
  // Its handlers run when its machine is back, and the parent does not wait for that.
  return missing ? { status: 'queued' } : { status: 'running', wakeAt: driver.now() + RECHECK_MS };
}

/**
 * A running child is still owned by the process that drove it with its parent. That process has lost its lease, but it
 * may take another, and would then keep every worker from the child. If this home had the child, and its owner is this
 * process or has died, its steps may still be running, and other machines must wait for that owner's lease as usual.
 */
async function hasStaleOwner({ store, cluster, id, processes }: Engine, { key, state }: Journal): Promise<boolean> {
  if (state.status !== 'running' || state.parked) return false;
  if (state.attempt?.home !== cluster?.lease.home) return true;
  const owner = (await store.run(key))?.owner;
  return owner !== id && isAlive(owner, processes);
}
