import { existsSync, mkdirSync } from 'node:fs';
import { KILL, type StopRequest } from '../../process/end-processes.ts';
import type { KeeperLink } from '../../process/keeper-link.ts';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import { MARK_VARIABLE, markText, type StepMark } from '../../process/mark.ts';
import { failedLaunch, type Order } from '../../process/protocol.ts';
import { calledHandler } from '../../run/handlers.ts';
import type { StepNode } from '../../run/node.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import type { Driver } from '../drive/driver.ts';
import type { OwnedRun } from '../drive/owned-run.ts';

export type Delivery = Pick<Order, 'stdout' | 'stderr' | 'outputFile' | 'timeoutMs' | 'hasFallback' | 'events'>;

interface LaunchName {
  /** Unique in the operation, and the same for whichever engine comes to this launch. */
  readonly name: string;
  /** An earlier engine may have made it. */
  readonly mayHaveStarted: boolean;
}

const prepared = new WeakSet<OwnedRun>();

/**
 * One operation while it is being performed. After a crash it is performed again from its start, and each launch that
 * had been made is adopted instead of being made twice.
 */
export class Work {
  /** The keepers of earlier engines that had this operation open. */
  private readonly earlierKeepers: readonly string[];
  /** How many it has made or adopted so far. */
  launches = 0;

  constructor(
    readonly run: OwnedRun,
    readonly operation: Operation,
    readonly signal: AbortSignal,
    readonly driver: Driver,
  ) {
    this.earlierKeepers = operation.keepers.slice(0, -1);
  }

  /** A rival's commit makes the journal fold a new state, so neither this nor a node may be kept across an await. */
  get state(): RunState {
    return this.run.journal.state;
  }

  get node(): StepNode {
    const { node } = this.state.operations.get(this.operation.number) ?? this.operation;
    if (!node) throw new Error("the run's own preconditions have no step");
    return node;
  }

  get isAdopted(): boolean {
    return this.earlierKeepers.length > 0;
  }

  /** Whether an earlier engine got as far as making this launch of it. */
  async hasLaunched(launch = 1): Promise<boolean> {
    if (this.operation.wasElsewhere) return true;
    return (await this.run.spools.launcherOf(this.keyOf(String(launch)), this.earlierKeepers)) !== undefined;
  }

  /** Throws unless something new may be started, and makes the directories that every step is promised. */
  prepare(): void {
    const { problem } = this.run.environment;
    if (problem) throw new Failure(problem);
    if (prepared.has(this.run)) return;
    const { workDir, artifactsDir } = this.state.origin.places;
    for (const dir of [workDir, artifactsDir]) if (dir) mkdirSync(dir, { recursive: true, mode: 0o700 });
    prepared.add(this.run);
  }

  privatePath = (name: string): string => this.run.engine.keeper.current().privatePath(name);

  launch(launch: Launch, delivery: Delivery): Promise<LaunchResult> {
    this.launches += 1;
    return this.launchAs({ name: String(this.launches), mayHaveStarted: this.isAdopted }, launch, delivery);
  }

  /** For an operation that goes on from its journal after a crash, and so does not repeat its launches in order. */
  async launchAs({ name, mayHaveStarted }: LaunchName, launch: Launch, delivery: Delivery): Promise<LaunchResult> {
    const key = this.keyOf(name);
    const mark = markText(this.mark());
    const { spools, journal } = this.run;
    const adopt = (keeper: string): Promise<LaunchResult> =>
      spools.adopt(keeper, {
        key,
        mark,
        secrets: journal.secrets,
        stopRequest: (): StopRequest | undefined => this.stopRequest(),
      });
    if (mayHaveStarted && this.operation.wasElsewhere)
      return failedLaunch('interrupted', 'interrupted: the worker that ran it went down');
    const launcher = mayHaveStarted ? await spools.launcherOf(key, this.earlierKeepers) : undefined;
    if (launcher) {
      const adopted = await adopt(launcher);
      // The journal asks for no stop, so the engine that ended it was giving up its lease.
      const wasAbandoned = adopted.ending === 'stopped' && !this.signal.aborted && this.run.engine.presence;
      return wasAbandoned
        ? { ...adopted, ending: 'interrupted', error: 'interrupted: its worker lost its lease on the store' }
        : adopted;
    }

    this.prepare();
    const keeper = this.run.engine.keeper.current();
    const { attempt } = this.state;
    // The journal names a keeper before that launches anything, or a later engine would not know where to look.
    if (attempt && attempt.keepers.at(-1) !== keeper.id) {
      const { id: attemptId, home, filesystem, worker } = attempt;
      await this.driver.record([{ type: 'run.claimed', attemptId, keeper: keeper.id, home, filesystem, worker }]);
    }
    // Once the run has been dropped, whoever takes it next makes this launch.
    if (this.signal.aborted || this.driver.isOver) return failedLaunch('stopped', 'stopped');

    const stop = (): void => keeper.stop(key, this.stopRequest() ?? { signal: 'SIGTERM', graceMs: 0 });
    this.signal.addEventListener('abort', stop);
    const env = { ...launch.env, [MARK_VARIABLE]: (this.run.engine.host.variables.get(MARK_VARIABLE) ?? '') + mark };
    const order = {
      ...launch,
      ...delivery,
      env,
      key,
      mark,
      spoolStem: spools.stem,
      keepersDir: spools.keepersDir,
      leaseFile: this.run.engine.presence && spools.leaseFile,
      startBy: this.run.engine.presence?.safeUntil,
      secrets: [...journal.secrets],
    };
    const { usedDirs, log } = this.run;
    if (usedDirs.has(launch.cwd) && !existsSync(launch.cwd))
      log.notice(`the working directory ${launch.cwd} is missing, so the steps from here on get an empty one`);
    let result = await keeper.launch(order);
    if (result?.isUnnoted) result = await this.launchOnceThereIsRoom(keeper, order);
    if (result?.ending === 'exited') usedDirs.add(launch.cwd);
    this.signal.removeEventListener('abort', stop);
    return result ?? adopt(keeper.id);
  }

  /** The store may still take commits on a full disk, in room that it has. That is no more the step's fault. */
  private async launchOnceThereIsRoom(keeper: KeeperLink, order: Order): Promise<LaunchResult | undefined> {
    const stopped = failedLaunch('stopped', 'stopped');
    try {
      return await this.driver.patiently(async () => {
        if (this.signal.aborted || this.driver.isOver) return stopped;
        const result = await keeper.launch({ ...order, startBy: this.run.engine.presence?.safeUntil });
        if (!result?.isUnnoted) return result;
        const { dataDir } = this.state.origin.places;
        throw new StoreFailure(
          `cannot note a step's start in ${dataDir}: ${result.error}. Check that its disk has room.`,
        );
      });
    } catch (fault) {
      this.driver.end(fault);
      return stopped;
    }
  }

  /** Ends what earlier engines launched for it and this one never came to, so that nothing runs on unrecorded. */
  async endLeftovers(): Promise<void> {
    const { spools, journal } = this.run;
    const stopRequest = (): StopRequest | undefined => (this.driver.isOver ? undefined : (this.stopRequest() ?? KILL));
    for (const [keeper, key] of await spools.unfinished(this.keyOf(''), this.earlierKeepers))
      await spools.adopt(keeper, { key, mark: markText(this.mark()), secrets: journal.secrets, stopRequest });
  }

  private keyOf(launch: string): string {
    return `${this.run.journal.key}.${this.operation.number}.${launch}`;
  }

  private mark(): StepMark {
    const { origin } = this.state;
    const node = this.operation.node && this.node;
    const { body } = node?.step ?? {};
    const isAgent = this.operation.kind === 'attempt' && body?.kind === 'action' && body.action === 'harness.run';
    const role = isAgent ? 'agent' : node && node === calledHandler(this.state, 'wait') ? 'wait-handler' : 'step';
    const { number: operation, startedAt } = this.operation;
    return { role, rootKey: origin.root?.key ?? origin.key, runKey: origin.key, operation, startedAt };
  }

  private stopRequest(): StopRequest | undefined {
    if (!this.signal.aborted) return undefined;
    const { halt, operations, workflow } = this.state;
    if (this.driver.isOver || operations.get(this.operation.number)?.cancelled === 'timed-out')
      return { signal: 'SIGKILL', graceMs: 0 };
    const signal = halt?.signal ?? this.operation.node?.step.signalOnStop ?? 'SIGTERM';
    return { signal, graceMs: workflow.cleanUpSec * 1000 };
  }
}
