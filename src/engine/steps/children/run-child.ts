import type { ChildResult } from '../../../actions/action.ts';
import type { Fact } from '../../../run/events.ts';
import { stopOnce } from '../../../run/halt.ts';
import { hasWork } from '../../../run/next.ts';
import type { Labels } from '../../../run/placement.ts';
import { pushBackOf } from '../../../run/push-back-context.ts';
import { exportedOutputs, runVariables } from '../../../run/run-outputs.ts';
import type { RunState } from '../../../run/state.ts';
import { isFinished, isSuccess } from '../../../run/status.ts';
import { Conflict } from '../../../store/store.ts';
import { Failure } from '../../../values/failure.ts';
import type { Json } from '../../../values/json.ts';
import { maskText, sealJson } from '../../../values/secrets.ts';
import type { SuppliedParams } from '../../../workflow/params/param-set.ts';
import { formatParams } from '../../../workflow/params/supplied.ts';
import type { Located } from '../../definition/definition.ts';
import { findChild } from '../../definition/pin.ts';
import type { Caller, OwnedRun } from '../../drive/owned-run.ts';
import { takeRun } from '../../drive/take-run.ts';
import { openEnvironment } from '../../environment/open-environment.ts';
import { Journal } from '../../journal/journal.ts';
import { newRun } from '../../requests/new-run.ts';
import type { StepAttempt } from '../body.ts';
import { childId, slotOf } from './child-id.ts';
import { callersOf } from './inheritance.ts';
import { reportToCaller } from './report-spend.ts';

const MAX_DEPTH = 64;
const MAX_RECURSIVE_CALLS = 1000;

export interface ChildCall {
  readonly workflow: string;
  readonly params: SuppliedParams;
  readonly variables?: Readonly<Record<string, string>>;
  /** Tells apart calls of one step that are otherwise alike. */
  readonly call?: string;
  /** The step's `worker_selector`, on a store that has workers. */
  readonly selector?: Labels | 'local';
  /** The item of `parallel` that it is for. */
  readonly item?: string;
}

export interface ChildOutcome extends ChildResult {
  readonly params: string;
  /** Its own preconditions turned it away before it had done anything. */
  readonly wasSkipped: boolean;
}

export function findCallable({ work: { run } }: StepAttempt, name: string): Located {
  const located = findChild(run.journal.located, name, run.engine.host);
  const { steps, type } = located.workflow;
  if (steps.some((step) => step.body.kind === 'task' && !(type === 'agent' && step.name === 'ask_user'))) {
    throw new Failure(
      `human task steps are not allowed in sub-DAGs, and "${name}" has one; move the task to the root workflow`,
    );
  }
  return located;
}

/** Drives a child run until it rests, or waits while a worker does. */
export function runChild(attempt: StepAttempt, call: ChildCall): Promise<ChildOutcome> {
  return attempt.work.driver.patiently(() => driveChild(attempt, call));
}

async function driveChild(attempt: StepAttempt, call: ChildCall): Promise<ChildOutcome> {
  const { work, signal } = attempt;
  const { engine, unattended } = work.run;
  const caller: Caller = { run: work.run, work, ...pushBackOf(work.state, work.node, work.run.caller) };
  const stopping = (child: Journal): Fact[] => stopOnce(child.state, stopSignal(attempt));
  for (;;) {
    const id = childId(attempt, call);
    let hasFinished = false;
    unattended.delete(id);
    try {
      const child = await linkChild(attempt, call, id);
      if (needsDriving(child, signal)) {
        if (signal.aborted) for (const fact of stopping(child)) child.stage(fact);
        const taken = await takeRun(engine, child, { caller });
        if ('problem' in taken) throw new Failure(taken.problem);
        if ('rested' in taken) {
          const stop = (): void => void engine.drivers.get(child.key)?.record(stopping(child));
          if (signal.aborted) stop();
          signal.addEventListener('abort', stop);
          await taken.rested.finally(() => signal.removeEventListener('abort', stop));
        } else {
          await (await import('./remote-child.ts')).awaitRemoteChild(attempt, child, caller, stopping);
        }
      } else if (child.secrets.size === 0) {
        await openEnvironment(engine, child, work.run.environment);
      }
      await noteFiles(attempt, call, child);
      await reportToCaller(child.state, work);
      hasFinished = isFinished(child.state.status);
      return outcomeOf(child, work.run);
    } catch (error) {
      // A person decided something in the child meanwhile.
      if (!(error instanceof Conflict && error.reason === 'changed')) throw error;
    } finally {
      if (!hasFinished) unattended.set(id, work.node.id);
    }
  }
}

/** Where the child has worked: for the evidence of a review, and for the children after it. */
async function noteFiles(attempt: StepAttempt, call: ChildCall, { state }: Journal): Promise<void> {
  for (const node of state.inheritance ? [] : state.steps.nodes.values())
    for (const dir of node.agentDirs ?? []) attempt.agentDirs.add(dir);
  if (!attempt.work.run.engine.site) return;
  attempt.sharedTrees.push(...(state.sharedTrees?.values() ?? []));
  await (await import('./traces.ts')).noteTraces(attempt, call, state);
}

function stopSignal({ work }: StepAttempt): string | undefined {
  const { halt } = work.state;
  return halt?.cause === 'timed-out' || !work.signal.aborted ? 'SIGKILL' : halt?.signal;
}

function needsDriving({ state }: Journal, signal: AbortSignal): boolean {
  return state.status === 'waiting' ? hasWork(state) || signal.aborted : !isFinished(state.status);
}

/** Creates the child, or sets a failed one going again, in one commit with the parent's note of it. */
async function linkChild(attempt: StepAttempt, call: ChildCall, id: string): Promise<Journal> {
  const { work, signal } = attempt;
  const { engine } = work.run;
  const { pass } = work.node;
  const link = pass.children.get(id);
  const row = await engine.store.findDescendant(work.state.origin.root?.key ?? work.run.journal.key, id);
  const child = row ? await Journal.open(engine.store, row) : undefined;
  const isLinked = link && (link.operation === work.operation.number || pass.resumed);
  if (child && isLinked && !child.state.endedWithParent) return child;

  signal.throwIfAborted();
  const journal = child ?? (await createChild(attempt, call, id));
  const { status, origin } = journal.state;
  if (isFinished(status) && !isSuccess(status)) journal.stage({ type: 'run.retried' });
  const params = maskText(formatParams(origin.params), journal.secrets);
  const ref = { key: origin.key, name: origin.name, id };
  const operation = work.operation.number;
  const slot = slotOf(attempt, call);
  await work.driver.record([{ type: 'child.started', operation, child: ref, params, slot }], journal);
  return journal;
}

async function createChild(attempt: StepAttempt, call: ChildCall, id: string): Promise<Journal> {
  const { run, state, node } = attempt.work;
  const located = findCallable(attempt, call.workflow);
  checkRecursion(run, located);
  const { key, name, id: parentId, root = { key, name, id: parentId }, actor } = state.origin;
  const journal = await newRun(run.engine, {
    located,
    id,
    params: call.params,
    variables: call.variables,
    trigger: 'subdag',
    actor,
    parent: { key, name, id: parentId, node: node.id },
    root,
    selector: call.selector,
    parentEnvironment: run.environment,
  });
  if (run.engine.site) await (await import('./place-child.ts')).placeChild(attempt, call, journal);
  await openEnvironment(run.engine, journal, run.environment);
  return journal;
}

function checkRecursion(run: OwnedRun, { workflow }: Located): void {
  const callers = callersOf(run);
  if (callers.includes(workflow.name)) run.recursion.calls += 1;
  const hint = `does "${workflow.name}" call itself for ever?`;
  if (callers.length > MAX_DEPTH) throw new Failure(`exceeds the "child depth" limit of ${MAX_DEPTH} levels; ${hint}`);
  if (run.recursion.calls > MAX_RECURSIVE_CALLS) {
    throw new Failure(`exceeds the "recursive calls" limit of ${MAX_RECURSIVE_CALLS} child runs; ${hint}`);
  }
}

function hasWorked({ steps }: RunState): boolean {
  return [...steps.nodes.values()].some(({ attempts }) => attempts.length > 0);
}

function outcomeOf({ state, secrets }: Journal, parent: OwnedRun): ChildOutcome {
  // The parent could not mask a secret that only the child knows, so it never gets one.
  const known = new Set(parent.journal.secrets.values());
  const own = new Map([...secrets].filter(([, value]) => !known.has(value)));
  const shown = <T extends Json>(value: T): T => sealJson(value, own).value as T;
  const { name, id, params } = state.origin;
  return {
    name,
    id,
    status: state.status,
    params: shown(formatParams(params)),
    error: state.error && shown(state.error),
    variables: shown(runVariables(state)),
    outputs: shown(exportedOutputs(state)),
    wasSkipped: state.status === 'aborted' && state.attempt?.preconditions?.verdict === 'unmet' && !hasWorked(state),
  };
}
