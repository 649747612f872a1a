import { Failure } from '../../values/failure.ts';
import { takeRun } from '../drive/take-run.ts';
import type { Engine } from '../engine.ts';
import { openEnvironment } from '../environment/open-environment.ts';
import type { Journal } from '../journal/journal.ts';
import { commitAndLog, maskSecrets } from './enqueue.ts';
import { findRun, openLineage, type RunAddress } from './find-run.ts';
import { newRun, type RunRequest, whyNotCreated } from './new-run.ts';

/** A run that this process has begun to drive, or has handed to the machine that it belongs on. */
export interface Underway {
  readonly key: string;
  readonly name: string;
  readonly id: string;
  /** Resolves when the run has ended or waits for a person. Absent when it has been handed over. */
  readonly rested?: Promise<void>;
}

/** Starts a run, in this process if it may, whatever its queue's limit. */
export async function startRun(engine: Engine, request: RunRequest): Promise<Underway> {
  const journal = await newRun(engine, request);
  if (request.singleton) journal.stageUnless('running');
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
): Promise<Underway> {
  const { key, name, id } = journal.state.origin;
  const taken = await takeRun(engine, journal, { alongside });
  if ('problem' in taken) throw new Failure(`run ${name}:${id} cannot go on: ${taken.problem}`);
  if ('rested' in taken) return { key, name, id, rested: taken.rested };
  await maskSecrets(engine, journal);
  journal.stage({ type: 'run.handed-over' });
  await commitAndLog(journal, ...alongside);
  return { key, name, id };
}

/** The definition, params and labels of an earlier run, for a new one. */
export async function likeRun(engine: Engine, address: RunAddress): Promise<Omit<RunRequest, 'trigger'>> {
  const [journal] = await openLineage(engine, (await findRun(engine, address)).key);
  await openEnvironment(engine, journal);
  const { params, labels, places, variables, selector } = journal.state.origin;
  return {
    located: journal.located,
    settledParams: params,
    labels,
    variables,
    selector,
    defaultWorkingDir: places.defaultWorkingDir,
  };
}

/** Passes a signal that this process received on to the steps of a run that it drives. */
export function interruptRun(engine: Engine, key: string, signal: string): void {
  void engine.drivers.get(key)?.record([{ type: 'run.stopped', signal }]);
}
