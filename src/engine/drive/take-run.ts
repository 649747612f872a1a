import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Spools } from '../../process/adopt.ts';
import { spoolPath } from '../../process/spool.ts';
import { placementOf, suits } from '../../run/placement.ts';
import { isFinished } from '../../run/status.ts';
import type { Claim } from '../../store/store.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { type OpenedEnvironment, openEnvironment } from '../environment/open-environment.ts';
import { shimDirectory } from '../environment/shims.ts';
import type { Journal } from '../journal/journal.ts';
import { RunLog } from '../journal/run-log.ts';
import { bindCaller, bindToFiles } from '../placement/binding.ts';
import { pruneHistory } from '../requests/prune.ts';
import { keepView } from '../requests/read-view.ts';
import { makeLogsAhead } from '../steps/logs-ahead.ts';
import { removePayloadFile } from '../steps/payload-file.ts';
import { perform } from '../steps/perform.ts';
import { Driver } from './driver.ts';
import { findUnattended, stopOrphans } from './orphans.ts';
import type { Caller, OwnedRun } from './owned-run.ts';

export interface TakeOptions {
  /** The slot to claim, for a run that comes from its queue. */
  readonly queue?: Claim['queue'];
  readonly caller?: Caller;
  /** Other runs, whose staged changes commit with the claim. */
  readonly alongside?: readonly Journal[];
}

/** Without `rested` the run has been left as it was: this process cannot give it what it needs, or may not have it. */
export type Taken = { readonly rested: Promise<void> } | { readonly problem: string } | { readonly isElsewhere: true };

/** A child that has once been handed to a worker is left to workers, one of which may be driving it. */
export function belongsElsewhere({ site }: Engine, { state }: Journal, caller?: Caller): boolean {
  if (!site) return false;
  return (caller && state.inheritance) !== undefined || !suits(site, placementOf(state), caller !== undefined);
}

/**
 * Claims a run, with whatever its journal has staged, and starts to drive it: a new one, one that resumes or is
 * retried, or one whose owner has died. Throws a `Conflict` if it is not to be had.
 */
export async function takeRun(engine: Engine, journal: Journal, options: TakeOptions = {}): Promise<Taken> {
  const { queue, caller, alongside = [] } = options;
  if (belongsElsewhere(engine, journal, caller)) return { isElsewhere: true };
  const { files } = engine.store;
  const mirror = files && (await import('../mirror/owned-files.ts'));
  if (files) journal.placeForSteps();
  const environment = await openEnvironment(engine, journal, caller?.run.environment);
  const { state } = journal;
  const log = new RunLog(journal, engine.observer);
  // A run that is being ended has to end anyway. What it would start on the way fails with the reason.
  const problem = state.halt ? undefined : environment.problem;
  if (problem && state.startedAt !== undefined) return { problem };

  if (engine.presence?.holdsLease === false)
    throw new Failure('this process has lost its lease on the store, and takes no run until it has another');
  const { attempt, toPin } = environment;
  journal.stage({
    type: 'run.claimed',
    attemptId: attempt.id,
    keeper: engine.keeper.current().id,
    home: engine.presence?.home,
    filesystem: engine.site?.filesystem,
    worker: engine.site?.workerId,
  });
  journal.stageClaim({ owner: engine.id, queue });
  const pins = engine.site && (await import('../environment/home-pins.ts'));
  if (toPin) journal.stagePinned(pins ? pins.writeHomePins(engine.host, journal, toPin) : toPin);
  if (engine.site) (await import('../placement/site.ts')).leaveDatabaseUrl(engine.host.settings);
  if (problem) journal.stage({ type: 'run.ended', status: 'failed', error: problem });

  const run: OwnedRun = {
    engine,
    journal,
    environment,
    log,
    files: files && mirror && new mirror.OwnedFiles(files, journal, log),
    caller,
    spools: new Spools(
      join(state.origin.places.dataDir, 'spool'),
      engine.keeper.dir,
      (keeper, key) => engine.keeper.hasSent(keeper, key),
      engine.presence !== undefined,
    ),
    shimDir: shimDirectory(engine),
    usedDirs: new Set(),
    unattended: new Map(),
    recursion: caller?.run.recursion ?? { calls: 0 },
  };
  const driver: Driver = new Driver(engine.store, journal, {
    perform: (operation, signal, owner): ReturnType<typeof perform> => perform(run, operation, signal, owner),
    anticipate: (operation): void => makeLogsAhead(run, operation),
    aftermath: (): ReturnType<typeof bindToFiles> => bindToFiles(run),
    notice: (message): void => log.notice(message),
    stopOrphans: (): Promise<void> => driver.patiently(() => stopOrphans(run)),
    async observe(events, areOwn): Promise<void> {
      if (areOwn) log.events(events);
      bindCaller(run);
      if (journal.state.status === 'succeeded') pins?.dropHomePins(journal);
      if (state.workflow.sections.smtp) engine.post.remember(journal.key, environment);
      engine.observer.progress?.(journal.state, events);
      if (events === claimed && journal.state.hasChildren) await driver.patiently(() => findUnattended(run));
    },
  });
  const claimed = await driver.claim(alongside);
  const above = caller?.work?.driver;
  above?.dependents.add(driver);
  if (above?.isOver) void driver.leave();
  const uncover = engine.presence?.cover(run.spools.leaseFile);
  engine.drivers.set(journal.key, driver);
  noteSetting(run, environment);
  return {
    rested: driver
      .drive()
      .finally(uncover)
      .finally(() => above?.dependents.delete(driver))
      .finally(() => release(run))
      .finally(() => closeFiles(run))
      .then(() => keepHistory(run))
      .then(() => keepView(engine, journal).catch(() => {})),
  };
}

function noteSetting({ engine, log, journal }: OwnedRun, environment: OpenedEnvironment): void {
  for (const warning of environment.warnings) log.notice(warning);
  const { nodes } = journal.state.steps;
  const hasWorked = [...nodes.values()].some(({ attempts }) => attempts[0]?.result?.outcome === 'succeeded');
  if (hasWorked && !existsSync(environment.workingDir)) {
    log.notice(
      `the working directory ${environment.workingDir} is missing, so the steps from here on get an empty one`,
    );
  }
  const { workerSelector } = journal.state.workflow;
  if (!engine.site && workerSelector && typeof workerSelector === 'object') {
    log.notice('worker_selector is ignored: this store has no workers, so the run executes locally');
  }
}

/** A fault in pruning is no fault of the run. */
async function keepHistory({ engine, journal: { state } }: OwnedRun): Promise<void> {
  if (state.origin.parent || !isFinished(state.status)) return;
  await pruneHistory(engine, state).catch((error) => {
    const message = `old runs of ${state.origin.name} could not be removed: ${messageOf(error)}`;
    engine.observer.log?.({ at: Date.now(), level: 'warn', message });
  });
}

async function closeFiles({ files, journal, log }: OwnedRun): Promise<void> {
  await files?.close(journal.state.status !== 'running');
  await log.close();
}

function release(run: OwnedRun): void {
  const { engine, journal, spools } = run;
  // A decision may have had this process take the run again already.
  if (engine.drivers.get(journal.key)?.journal === journal) engine.drivers.delete(journal.key);
  const { status, attempt } = journal.state;
  // Until the run rests, the spools are the only record of what has been started.
  if (status === 'running' || journal.hasStaged || engine.drivers.has(journal.key)) return;
  removePayloadFile(run);
  for (const keeper of attempt?.keepers ?? []) rmSync(spoolPath(spools.stem, keeper), { force: true });
}
