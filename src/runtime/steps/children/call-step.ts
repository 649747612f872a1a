import { AgentUnavailable } from '../../../actions/action.ts';
import { type Child, childOf, isAtRest } from '../../../run/children.ts';
import { joinShortfalls } from '../../../run/shortfall.ts';
import { isSuccess } from '../../../run/status.ts';
import { Failure, messageOf, StoreFailure } from '../../../values/failure.ts';
import { canonicalJson, type JsonObject } from '../../../values/json.ts';
import { publishValues } from '../../../values/outputs/publish.ts';
import { runLabel } from '../../../workflow/full-name.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import type { BodyResult } from '../body.ts';
import { untilOneRests } from './await-children.ts';
import { callsOf } from './calls.ts';
import { enqueueChildren } from './enqueue-children.ts';
import { type ChildOutcome, readChild } from './read-child.ts';
import { waitsAgain } from './resume-fan-out.ts';
import { findCallable, startChild } from './start-child.ts';

/** A child of a fan-out, as its parent's journal had it when it came to rest. */
interface Rested extends Pick<Child, 'status' | 'wasSkipped' | 'agentWaits'> {
  /** It was driven during this attempt. */
  readonly hasMoved?: boolean;
  read(): Promise<ChildOutcome>;
}

/** `dag.run` and `dag.enqueue`, alone or with `parallel`. */
export async function callWorkflows(body: ChildBody, attempt: StepAttempt): Promise<BodyResult> {
  if (
    !attempt.work.run.engine.cluster &&
    attempt.step.workerSelector &&
    typeof attempt.step.workerSelector === 'object'
  ) {
    attempt.work.run.log.notice(
      `step "${attempt.step.name}": worker_selector is ignored: this store has no workers, so the child runs locally`,
    );
  }
  if (await waitsAgain(body, attempt)) return { outcome: 'waiting' };
  const calls = await callsOf(body, attempt);
  if (body.mode === 'enqueue') return enqueueChildren(body, calls, attempt);
  const [only] = calls;
  return body.parallel || !only ? fanOut(calls, body.parallel?.maxConcurrent ?? 1, attempt) : callOne(only, attempt);
}

async function callOne(call: ChildCall, attempt: StepAttempt): Promise<BodyResult> {
  const id = await startChild(attempt, call);
  await untilOneRests(attempt, [id]);
  const { status, wasSkipped, error, agentWaits } = childOf(attempt.work.state, id);
  if (error) throw new Failure(error);
  const child = await readChild(attempt, call, id);
  if (status === 'waiting' || agentWaits) return waitingFor([{ status, agentWaits }]);
  print(attempt, reportOf(child));
  attempt.signal.throwIfAborted();
  if (wasSkipped) return { outcome: 'skipped' };
  if (child.status !== 'succeeded' && child.status !== 'partially_succeeded')
    throw stepFailure(failureOf(child), [child]);
  return {
    outcome: child.status,
    shortfall: child.shortfall,
    unavailableAgent: child.unavailableAgent,
    published: publishValues(child.outputs, false),
  };
}

async function fanOut(calls: readonly ChildCall[], width: number, attempt: StepAttempt): Promise<BodyResult> {
  // No child is recorded if any of them could never run.
  if (!attempt.work.isAdopted && !attempt.work.node.pass.resumed)
    for (const name of new Set(calls.map((call) => call.workflow))) findCallable(attempt, name);
  const rested = await runAll(calls, width, attempt);
  const hasFailed = ({ status, wasSkipped, agentWaits }: Rested): boolean =>
    !isSuccess(status) && status !== 'waiting' && !agentWaits && !wasSkipped;
  const asksPerson = rested.some(({ status }) => status === 'waiting') && !rested.some(hasFailed);
  // A child that waits for its agent gets to its end whatever its siblings did, as it would have without the wait.
  if ((asksPerson || rested.some(({ agentWaits }) => agentWaits)) && !attempt.signal.aborted) {
    // Reading the others too would make each decision cost as much as all the children.
    for (const child of rested) if (child.hasMoved) await child.read();
    return waitingFor(rested);
  }
  const children: ChildOutcome[] = [];
  for (const child of rested) children.push(await child.read());
  const succeeded = children.filter((_, index) => isSuccess(rested[index]?.status ?? 'failed'));
  const failed = children.filter((_, index) => rested[index] && hasFailed(rested[index]));
  const summary = { total: children.length, succeeded: succeeded.length, failed: failed.length };
  print(attempt, { summary, results: children.map(reportOf), outputs: succeeded.map((child) => child.variables) });

  attempt.signal.throwIfAborted();
  const [first] = failed;
  if (first)
    throw stepFailure(
      `parallel execution failed: ${failed.length} of ${children.length} children; the first: ${failureOf(first)}`,
      failed,
    );
  const outputsJson = canonicalJson(succeeded.map((child) => ({ ...child.variables, ...child.outputs })));
  const partial = succeeded.filter(({ status }) => status === 'partially_succeeded');
  const shortfall = joinShortfalls(partial.map((child) => child.shortfall));
  return {
    outcome: partial.length > 0 ? 'partially_succeeded' : 'succeeded',
    shortfall,
    unavailableAgent: children.every((child) => child.unavailableAgent) ? children[0]?.unavailableAgent : undefined,
    published: { outputsJson },
  };
}

function waitingFor(children: readonly Pick<Child, 'status' | 'agentWaits'>[]): BodyResult {
  if (children.some(({ status }) => status === 'waiting')) return { outcome: 'waiting' };
  return {
    outcome: 'waiting',
    unavailableAgent: children.find(({ agentWaits }) => agentWaits)?.agentWaits?.[0]?.agent,
  };
}

/** Starts a child for each call, `width` at a time, and returns when all are at rest. */
async function runAll(calls: readonly ChildCall[], width: number, attempt: StepAttempt): Promise<Rested[]> {
  const rested: Rested[] = [];
  const underWay = new Map<string, { readonly call: ChildCall; readonly index: number }>();
  const waitUntilAtMost = async (count: number): Promise<void> => {
    while (underWay.size > count) {
      await untilOneRests(attempt, [...underWay.keys()]);
      for (const [id, { call, index }] of underWay) {
        if (!isAtRest(childOf(attempt.work.state, id))) continue;
        underWay.delete(id);
        rested[index] = await restedChild(attempt, call, id);
      }
    }
  };
  for (const [index, call] of calls.entries()) {
    await waitUntilAtMost(width - 1);
    try {
      underWay.set(await startChild(attempt, call), { call, index });
    } catch (error) {
      rested[index] = neverRan(call, error);
    }
  }
  await waitUntilAtMost(0);
  return rested;
}

async function restedChild(attempt: StepAttempt, call: ChildCall, id: string): Promise<Rested> {
  const { run, state, operation } = attempt.work;
  const { status, wasSkipped, error, agentWaits, lastDrive = 0 } = childOf(state, id);
  if (error) return neverRan(call, new Failure(error));
  // Read at once if its journal is in memory, since the next child is placed by where this one left its files.
  const outcome = run.restedChildren.has(id) ? await readChild(attempt, call, id) : undefined;
  const read = async (): Promise<ChildOutcome> => outcome ?? readChild(attempt, call, id);
  return { status, wasSkipped, agentWaits, hasMoved: lastDrive > operation.number, read };
}

function stepFailure(message: string, failed: readonly ChildOutcome[]): Failure {
  const agent = failed.find((child) => child.unavailableAgent)?.unavailableAgent;
  return agent ? new AgentUnavailable(message, 1, agent) : new Failure(message);
}

function neverRan({ workflow: name }: ChildCall, cause: unknown): Rested {
  if (cause instanceof StoreFailure) throw cause;
  const outcome = { name, id: '', status: 'failed', error: messageOf(cause), params: '', variables: {}, outputs: {} };
  return { status: 'failed', read: async (): Promise<ChildOutcome> => outcome };
}

function reportOf({ name, id, params, variables, outputs, status }: ChildOutcome): JsonObject {
  const isFilled = (object: object): boolean => Object.keys(object).length > 0;
  return {
    name,
    dagRunId: id,
    ...(params && { params }),
    ...(isFilled(variables) && { outputs: variables }),
    ...(isFilled(outputs) && { outputValues: outputs }),
    status,
  };
}

/** Only the deepest cause is passed up, so that a message does not grow with the depth of the calls. */
function failureOf({ name, id, status, error = '' }: ChildOutcome): string {
  const deepest = error.lastIndexOf('child run ');
  return deepest >= 0 ? error.slice(deepest) : `child run ${runLabel({ name, id })} ${status}${error && `: ${error}`}`;
}

function print({ streams }: StepAttempt, report: JsonObject): void {
  streams.write('stdout', `${JSON.stringify(report, null, 2)}\n`);
}
