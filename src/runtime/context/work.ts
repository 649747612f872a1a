import { KILL, type StopRequest } from '../../process/end-processes.ts';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import type { LaunchOrder, LaunchRef, LaunchWrapper, Stop } from '../../process/launcher.ts';
import { MARK_VARIABLE, markText, type StepMark } from '../../process/mark.ts';
import { failedLaunch, type Order } from '../../process/protocol.ts';
import { calledHandler } from '../../run/handlers.ts';
import type { StepNode } from '../../run/node.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import type { Driver } from '../driver/driver.ts';
import type { OwnedRun } from './owned-run.ts';
import { reportLaunch } from './report-launch.ts';
import { sandboxOf } from './sandbox.ts';
import { checkWorkingDir } from './working-dir.ts';

type OutputOptions = Pick<
  Order,
  'stdout' | 'stderr' | 'outputFile' | 'timeoutMs' | 'idleTimeoutMs' | 'hasFallback' | 'events' | 'metering'
> & { readonly wrapper?: LaunchWrapper };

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
  /** How many launches the operation has made or adopted so far. */
  launches = 0;
  /** Why the outcome of one of them is unknown, if it died with its machine or its keeper. */
  interruption?: string;

  constructor(
    readonly run: OwnedRun,
    readonly operation: Operation,
    readonly signal: AbortSignal,
    readonly driver: Driver,
  ) {
    this.earlierKeepers = operation.keepers.slice(0, -1);
  }

  /** Another process's commit can replace the state, so neither it nor a node may be kept across an await. */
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

  /** Whether an earlier engine made the operation's launch with this number, from 1. */
  async hasLaunched(launch = 1): Promise<boolean> {
    if (this.operation.wasElsewhere) return true;
    return (await this.run.launches.find(this.keyOf(String(launch)), this.earlierKeepers)) !== undefined;
  }

  /** Throws unless something new may be started, and makes the directories that every step is promised. */
  prepare(): void {
    const { problem } = this.run.environment;
    if (problem) throw new Failure(problem);
    if (prepared.has(this.run)) return;
    const { workDir, artifactsDir } = this.state.origin.places;
    for (const dir of [workDir, artifactsDir]) if (dir) this.run.engine.files.makeDir(dir);
    prepared.add(this.run);
  }

  privatePath = (name: string): string => this.run.engine.launcher.privatePath(name);

  launch(launch: Launch, output: OutputOptions): Promise<LaunchResult> {
    this.launches += 1;
    return this.launchAs({ name: String(this.launches), mayHaveStarted: this.isAdopted }, launch, output);
  }

  /** Adopts the operation's next launch. Nothing if no earlier engine made it. */
  async adoptLaunch(): Promise<LaunchResult | undefined> {
    const result = await this.adopt(this.keyOf(String(this.launches + 1)));
    if (result) this.launches += 1;
    return result;
  }

  /** For an operation that goes on from its journal after a crash, and so does not repeat its launches in order. */
  async launchAs(named: LaunchName, launch: Launch, output: OutputOptions): Promise<LaunchResult> {
    const result = await this.adoptOrLaunch(named, launch, output);
    if (result.ending === 'interrupted') this.noteInterruption(result.error ?? result.ending);
    return result;
  }

  noteInterruption(reason: string): void {
    this.interruption = reason;
  }

  private async adoptOrLaunch(
    { name, mayHaveStarted }: LaunchName,
    launch: Launch,
    output: OutputOptions,
  ): Promise<LaunchResult> {
    this.run.engine.script?.admitLaunch(this);
    const key = this.keyOf(name);
    const adopted = mayHaveStarted && (await this.adopt(key));
    if (adopted) return adopted;

    this.prepare();
    checkWorkingDir(this, launch.cwd);
    const { wrapper, ...plans } = output;
    // What runs in a container is not also sandboxed.
    const sandbox = wrapper ? undefined : sandboxOf(this, launch);
    const policy = sandbox && (await (await import('./sandbox-policy.ts')).launchPolicy(this.run, launch, sandbox));
    const { launcher, host } = this.run.engine;
    const keeper = launcher.keeperId();
    const { attempt } = this.state;
    // The journal names a keeper before that launches anything, or a later engine would not know where to look.
    if (attempt && attempt.keepers.at(-1) !== keeper) {
      const { id: attemptId, home, filesystem, worker } = attempt;
      await this.driver.record([{ type: 'run.claimed', attemptId, keeper, home, filesystem, worker }]);
    }
    const ref = this.refTo(keeper, key);
    const env = { ...launch.env, [MARK_VARIABLE]: (host.variables.get(MARK_VARIABLE) ?? '') + ref.mark };
    const order = { ...launch, ...plans, ...ref, env, policy };
    const send = (final: LaunchOrder): Promise<LaunchResult> => this.driver.withStoreRetry(() => this.send(final));
    try {
      return await (wrapper ? wrapper(order, send) : send(order));
    } catch (fault) {
      if (!(fault instanceof StoreFailure)) throw fault;
      this.driver.end(fault);
      return failedLaunch('stopped', 'stopped');
    }
  }

  /** Waits for the launch of this name to end, if an earlier engine made it. */
  async awaitLaunch(name: string): Promise<void> {
    await this.adopt(this.keyOf(name));
  }

  /** Ends the launches of earlier engines that this one did not adopt, so that nothing keeps running unrecorded. */
  async endLeftovers(namePrefix = ''): Promise<void> {
    if (!this.isAdopted || this.operation.wasElsewhere) return;
    const { launches } = this.run;
    const request = (): StopRequest | undefined => (this.driver.isOver ? undefined : (this.stopRequest() ?? KILL));
    for (const { keeper, key } of await launches.unfinished(this.keyOf(namePrefix), this.earlierKeepers))
      await launches.adopt(this.refTo(keeper, key), { signal: AbortSignal.abort(), request });
  }

  private async send(order: LaunchOrder): Promise<LaunchResult> {
    // Once the run has been dropped, whoever takes it next makes this launch.
    if (this.signal.aborted || this.driver.isOver) return failedLaunch('stopped', 'stopped');
    const { launcher, cluster } = this.run.engine;
    const { dataDir } = this.state.origin.places;
    const run = { dataDir, leasedUntil: cluster?.lease.safeUntil };
    const result = await launcher.launch({ ...order, run }, this.stop);
    reportLaunch(this, order.key, result);
    if (!result.isUnnoted) return result;
    // A full disk is not the step's fault, so it is retried like a failure of the store.
    throw new StoreFailure(`cannot note a step's start in ${dataDir}: ${result.error}. Check that its disk has room.`);
  }

  private async adopt(key: string): Promise<LaunchResult | undefined> {
    if (this.operation.wasElsewhere)
      return failedLaunch('interrupted', 'interrupted: the worker that ran it went down');
    const { launches, engine } = this.run;
    const keeper = await launches.find(key, this.earlierKeepers);
    if (keeper === undefined) return undefined;
    const result = await launches.adopt(this.refTo(keeper, key), this.stop);
    reportLaunch(this, key, result);
    // The journal did not ask for a stop, so the engine that stopped it must have lost its lease.
    const wasAbandoned = result.ending === 'stopped' && !this.signal.aborted && engine.cluster;
    return wasAbandoned
      ? { ...result, ending: 'interrupted', error: 'interrupted: its worker lost its lease on the store' }
      : result;
  }

  private refTo(keeper: string, key: string): LaunchRef {
    return { keeper, key, mark: markText(this.mark()), secrets: [...this.run.journal.secrets] };
  }

  private get stop(): Stop {
    return { signal: this.signal, request: (): StopRequest | undefined => this.stopRequest() };
  }

  protected keyOf(launch: string): string {
    return `${this.run.journal.key}.${this.operation.number}.${launch}`;
  }

  private mark(): StepMark {
    const { origin } = this.state;
    const node = this.operation.node && this.node;
    const isAgent = this.operation.kind === 'attempt' && isCodingAgent(node?.step);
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
