import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import type { Engine } from '../context/engine.ts';
import { openEnvironment } from '../environment/open-environment.ts';
import { findRun } from '../journal/find-run.ts';
import type { Journal } from '../journal/journal.ts';
import { commitAndLog } from '../journal/run-log.ts';
import { newRun, type RunRequest, whyNotCreated } from './new-run.ts';

/** Records a run for a scheduler to start. Its params are settled now, and its variables when it starts. */
export async function enqueueRun(
  engine: Engine,
  request: RunRequest,
  place?: (run: Journal) => Promise<void>,
): Promise<RunRow> {
  if (!engine.host.settings.queuesEnabled) throw new Refusal('invalid', 'queues are disabled in configuration');
  const journal = await queuedRun(engine, request);
  await place?.(journal);
  const { name, id } = journal.state.origin;
  try {
    await commitAndLog(journal);
  } catch (error) {
    throw whyNotCreated(error, journal.state.origin);
  }
  return findRun(engine, { name, id });
}

/** A new run with its place in the queue staged. */
export async function queuedRun(engine: Engine, request: RunRequest): Promise<Journal> {
  const journal = await newRun(engine, request);
  await maskSecrets(engine, journal);
  if (request.singleton) journal.stageUnless('queued');
  journal.stageItemClaim(request.isOncePerItem);
  journal.stage({ type: 'run.queued' });
  return journal;
}

/** Gives a queued run this process's variables, in place of those of whichever process comes to wake it. */
export async function pinVariables(engine: Engine, journal: Journal): Promise<void> {
  if (journal.state.selector) return;
  const { toPin } = await openEnvironment(engine, journal);
  if (toPin) journal.stagePinned(engine.cluster?.pins.write(journal, toPin) ?? toPin);
}

/** A param may hold one of the workflow's secrets. */
export async function maskSecrets(engine: Engine, journal: Journal): Promise<void> {
  if (journal.state.workflow.secrets.length > 0) await openEnvironment(engine, journal);
}
