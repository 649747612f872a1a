import { leasePath } from '../../process/lease.ts';
import type { ChildOperationResult, Fact, Result } from '../../run/events.ts';
import { placementOf, suits } from '../../run/placement.ts';
import { isFinished } from '../../run/status.ts';
import { otelVariables } from '../../settings/inherited.ts';
import type { Claim } from '../../store/store.ts';
import { messageOf } from '../../values/failure.ts';
import type { Engine } from '../context/engine.ts';
import type { CallingStep, OwnedRun } from '../context/owned-run.ts';
import { isNewDir } from '../context/working-dir.ts';
import { Driver } from '../driver/driver.ts';
import { dropFrozenDotenv } from '../environment/frozen-dotenv.ts';
import { type OpenedEnvironment, openEnvironment } from '../environment/open-environment.ts';
import { shimDirectory } from '../environment/shims.ts';
import type { Journal } from '../journal/journal.ts';
import { RunLog } from '../journal/run-log.ts';
import { pruneHistory } from '../retention/prune.ts';
import { removePayloadFile } from '../steps/payload-file.ts';
import type { TracingPlan } from '../tracing/plan-tracing.ts';
import { driveChild, stopChild } from './drive-child.ts';
import { checkMayChange } from './ownership.ts';
import { perform } from './perform.ts';

interface TakeOptions {
  /** The slot to claim, for a run that comes from its queue. */
  readonly queue?: Claim['queue'];
  readonly caller?: CallingStep;
  /** Other runs, whose staged changes commit with the claim. */
  readonly alongside?: readonly Journal[];
}

/** Without `rested`, the run was not claimed: this process lacks something that it needs, or may not run it. */
type Taken = { readonly rested: Promise<void> } | { readonly problem: string } | { readonly isElsewhere: true };

/** A child that has once been handed to a worker is left to workers, one of which may be driving it. */
export function belongsElsewhere({ cluster }: Engine, { state }: Journal, isChild: boolean): boolean {
  if (!cluster) return false;
  return (isChild && state.inheritance !== undefined) || !suits(cluster.site, placementOf(state), isChild);
}

/**
 * Claims a run, commits whatever its journal has staged, and starts to drive it. The run may be new, resumed, retried,
 * or left by an owner that died. Throws a `Conflict` if it cannot be claimed.
 */
export async function takeRun(engine: Engine, journal: Journal, options: TakeOptions = {}): Promise<Taken> {
  const { queue, caller, alongside = [] } = options;
  if (belongsElsewhere(engine, journal, caller !== undefined)) return { isElsewhere: true };
  const { cluster } = engine;
  if (cluster) journal.placeForSteps();
  const environment = await openEnvironment(engine, journal, caller?.run.environment);
  const { state } = journal;
  const log = new RunLog(journal, engine.observer);
  // A halted run is taken despite the problem, so that it can end. Any handler that it starts fails with the reason.
  const problem = state.halt ? undefined : environment.problem;
  // A run that starts itself may have been woken from a shell that lacks its secrets, which is no fault of the run.
  if (problem && (state.startedAt !== undefined || state.origin.startsItself)) return { problem };

  const tracing = await tracingOf(engine, journal, environment);
  const exporters = tracing.order && (await engine.openTraceExporters());
  checkMayChange(engine, caller?.driver);
  const { attempt, toPin } = environment;
  journal.stage({
    type: 'run.claimed',
    attemptId: attempt.id,
    keeper: engine.launcher.keeperId(),
    home: cluster?.lease.home,
    filesystem: cluster?.site.filesystem,
    worker: cluster?.site.workerId,
    workingDir: isNewDir(engine.files, state, environment.workingDir, cluster?.site.filesystem)
      ? environment.workingDir
      : undefined,
    trace: tracing.trace,
  });
  journal.stageClaim({ owner: engine.id, queue });
  if (toPin) journal.stagePinned(cluster?.pins.write(journal, toPin) ?? toPin);
  if (problem) journal.stage({ type: 'run.ended', status: 'failed', error: problem });

  const { dataDir } = state.origin.places;
  const run: OwnedRun = {
    engine,
    journal,
    environment,
    log,
    files: cluster?.openRun(journal, log),
    caller,
    launches: engine.launcher.openRun({ dataDir, leasedUntil: cluster?.lease.safeUntil }),
    shimDir: shimDirectory(engine.host, engine.program, engine.files),
    restedChildren: new Map(),
    recursion: caller?.run.recursion ?? { calls: 0 },
  };
  const driver: Driver = new Driver(engine.store, journal, {
    perform(operation, signal, owner): Promise<Result | ChildOperationResult> {
      if (operation.kind === 'drive') return driveChild(run, operation, owner, takeRun);
      if (operation.kind === 'stop') return stopChild(run, operation, owner);
      return perform(run, operation, signal, owner);
    },
    followUpFacts: (): Fact[] => cluster?.bindings(run) ?? [],
    notice: (message): void => log.notice(message),
    // Only a worker is sure to be woken, by the job queue. A root container would not outlast the parking.
    mayPark: cluster?.site.workerId !== undefined && !state.workflow.containers?.root,
    tearDown:
      state.workflow.containers && engine.script?.hasRealSteps !== false
        ? async (): Promise<void> => (await import('../containers/run-containers.ts')).endContainers(run)
        : undefined,
    async observe(events, areOwn): Promise<void> {
      if (areOwn) log.events(events);
      cluster?.onCommit(run);
      if (journal.state.status === 'succeeded') {
        cluster?.pins.drop(journal);
        dropFrozenDotenv(engine, state.origin);
      }
      if (state.workflow.sections.smtp) engine.notifier.remember(journal.key, environment);
      engine.onChange?.(journal);
      engine.observer.progress?.(journal.state, events);
    },
  });
  await driver.claim(alongside);
  const above = caller?.driver;
  above?.dependents.add(driver);
  if (above?.isOver) void driver.leave();
  const uncover = cluster?.lease.cover(leasePath(dataDir));
  engine.drivers.set(journal.key, driver);
  logSetupWarnings(run, environment);
  if (tracing.problem) log.notice(tracing.problem);
  const unfollow = tracing.order && exporters?.follow(tracing.order);
  return {
    rested: driver
      .drive()
      .finally(uncover)
      .finally(unfollow)
      .finally(() => above?.dependents.delete(driver))
      .finally(() => release(run))
      .finally(() => closeFiles(run))
      .then(() => keepHistory(run))
      .then(() => engine.onRest?.(journal)),
  };
}

async function tracingOf(
  { host, script }: Engine,
  { state }: Journal,
  environment: OpenedEnvironment,
): Promise<TracingPlan> {
  const hasVariables = environment.pinnedOtel.size > 0 || otelVariables(host.variables, host.cwd).size > 0;
  const mayBeTraced = hasVariables || state.trace || state.origin.traceCarrier || state.workflow.sections.otel;
  if (script || !mayBeTraced) return {};
  return (await import('../tracing/plan-tracing.ts')).planTracing(host, state, environment);
}

function logSetupWarnings({ engine, log, journal }: OwnedRun, environment: OpenedEnvironment): void {
  for (const warning of environment.warnings) log.notice(warning);
  const { nodes } = journal.state.steps;
  const hasWorked = [...nodes.values()].some(({ attempts }) => attempts[0]?.result?.outcome === 'succeeded');
  const { workDir } = journal.state.origin.places;
  if (hasWorked && environment.workingDir === workDir && !engine.files.exists(workDir))
    log.notice(`the working directory ${workDir} is missing, so the steps from here on get an empty one`);
  const { workerSelector } = journal.state.workflow;
  if (!engine.cluster && workerSelector && typeof workerSelector === 'object') {
    log.notice('worker_selector is ignored: this store has no workers, so the run executes locally');
  }
}

/** A fault in pruning is no fault of the run. */
async function keepHistory({ engine, journal: { state } }: OwnedRun): Promise<void> {
  if (state.origin.parent || !isFinished(state.status)) return;
  await pruneHistory(engine, state).catch((error) => {
    const message = `old runs of ${state.origin.name} could not be removed: ${messageOf(error)}`;
    engine.observer.log?.({ at: engine.clock.now(), level: 'warn', message });
  });
}

async function closeFiles({ files, journal, log }: OwnedRun): Promise<void> {
  await files?.close(!isUnderWay(journal));
  await log.close();
}

function isUnderWay({ state, hasStaged }: Journal): boolean {
  return hasStaged || (state.status === 'running' && !state.parked);
}

function release(run: OwnedRun): void {
  const { engine, journal, launches } = run;
  // A decision may have had this process take the run again already.
  if (engine.drivers.get(journal.key)?.journal === journal) engine.drivers.delete(journal.key);
  if (isUnderWay(journal)) launches.leave();
  // Until the run rests, the spools are the only record of what has been started.
  if (isUnderWay(journal) || engine.drivers.has(journal.key)) return;
  removePayloadFile(run);
  // For a parked run, only our own spool is removed: an earlier owner may have claimed the run again by now.
  const { attempt, parked } = journal.state;
  launches.forget(attempt?.keepers.slice(parked ? -1 : 0) ?? []);
}
