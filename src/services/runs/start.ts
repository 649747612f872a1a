import type { Engine } from '../../runtime/context/engine.ts';
import { maskSecrets } from '../../runtime/create/enqueue.ts';
import { newRun, type RunRequest, whyNotCreated } from '../../runtime/create/new-run.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import { takeRun } from '../../runtime/execution/take-run.ts';
import { findRun, openLineage, type RunAddress } from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';

/** A run that this process has begun to drive, or has handed to the machine that it belongs on. */
export interface StartedRun {
  readonly key: string;
  readonly name: string;
  readonly id: string;
  /** Resolves when the run has ended, or waits for a person or a usage limit. Absent when it has been handed over. */
  readonly rested?: Promise<void>;
  /** After `rested`: this process gave the run up before it came to rest, as it must when its lease ends. */
  isLost?(): boolean;
  /** After `rested`: it has nothing to do until a usage limit resets. */
  waitsForLimit?(): boolean;
}

/** Starts a run, in this process if it may, whatever its queue's limit. */
export async function startRun(engine: Engine, request: RunRequest): Promise<StartedRun> {
  const journal = await newRun(engine, { ...request, isDirect: true });
  if (request.singleton) journal.stageUnless('running');
  journal.stageItemClaim();
  try {
    return await driveHere(engine, journal);
  } catch (error) {
    throw whyNotCreated(error, journal.state.origin);
  }
}

export async function driveHere(
  engine: Engine,
  journal: Journal,
  alongside: readonly Journal[] = [],
): Promise<StartedRun> {
  const { key, name, id } = journal.state.origin;
  const taken = await takeRun(engine, journal, { alongside });
  if ('problem' in taken) throw new Failure(`run ${runLabel({ name, id })} cannot go on: ${taken.problem}`);
  const isLost = (): boolean => journal.state.status === 'running' || journal.hasStaged;
  const waitsForLimit = (): boolean => journal.state.status === 'queued';
  if ('rested' in taken) return { key, name, id, rested: taken.rested, isLost, waitsForLimit };
  await maskSecrets(engine, journal);
  journal.stage({ type: 'run.handed-over' });
  await commitAndLog(journal, ...alongside);
  return { key, name, id };
}

/** The definition, params and labels of an earlier run, for a new one. */
export async function requestFromRun(engine: Engine, address: RunAddress): Promise<Omit<RunRequest, 'trigger'>> {
  const [journal] = await openLineage(engine, (await findRun(engine, address)).key);
  await openEnvironment(engine, journal);
  const { params, labels, places, variables, selector, title } = journal.state.origin;
  return {
    loaded: journal.loaded,
    settledParams: params,
    labels,
    variables,
    selector,
    title,
    defaultWorkingDir: places.defaultWorkingDir,
  };
}

/** Passes a signal that this process received on to the steps of a run that it drives. */
export function interruptRun(engine: Engine, key: string, signal: string): void {
  void engine.drivers.get(key)?.record([{ type: 'run.stopped', signal }]);
}
