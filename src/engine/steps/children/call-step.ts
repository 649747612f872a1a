import { Failure, messageOf, StoreFailure } from '../../../values/failure.ts';
import type { JsonObject } from '../../../values/json.ts';
import { canonicalJson } from '../../../values/json-text.ts';
import { publishValues } from '../../../values/outputs/publish.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { BodyResult, StepAttempt } from '../body.ts';
import { callsOf } from './calls.ts';
import { enqueueChildren } from './enqueue-children.ts';
import { type ChildCall, type ChildOutcome, findCallable, runChild } from './run-child.ts';

/** `dag.run` and `dag.enqueue`, alone or with `parallel`. */
export async function callWorkflows(body: ChildBody, attempt: StepAttempt): Promise<BodyResult> {
  if (!attempt.work.run.engine.site && attempt.step.workerSelector && typeof attempt.step.workerSelector === 'object') {
    attempt.work.run.log.notice(
      `step "${attempt.step.name}": worker_selector is ignored: this store has no workers, so the child runs locally`,
    );
  }
  const calls = await callsOf(body, attempt);
  if (body.mode === 'enqueue') return enqueueChildren(body, calls, attempt);
  const [only] = calls;
  return body.parallel || !only ? fanOut(calls, body.parallel?.maxConcurrent ?? 1, attempt) : callOne(only, attempt);
}

async function callOne(call: ChildCall, attempt: StepAttempt): Promise<BodyResult> {
  const child = await runChild(attempt, call);
  if (child.status === 'waiting') return { outcome: 'waiting' };
  print(attempt, reportOf(child));
  attempt.signal.throwIfAborted();
  if (child.wasSkipped) return { outcome: 'skipped' };
  if (child.status !== 'succeeded' && child.status !== 'partially_succeeded') throw new Failure(failureOf(child));
  return { outcome: child.status, published: publishValues(child.outputs, false) };
}

async function fanOut(calls: readonly ChildCall[], width: number, attempt: StepAttempt): Promise<BodyResult> {
  // No child is recorded if any of them could never run.
  if (!attempt.work.isAdopted && !attempt.work.node.pass.resumed)
    for (const name of new Set(calls.map((call) => call.workflow))) findCallable(attempt, name);
  const children: ChildOutcome[] = [];
  const pending = calls.entries();
  const lanes = Array.from({ length: Math.min(width, calls.length) }, async () => {
    for (const [index, call] of pending)
      children[index] = await runChild(attempt, call).catch((error) => neverRan(call, error));
  });
  await Promise.all(lanes);

  const succeeded = children.filter(({ status }) => status === 'succeeded' || status === 'partially_succeeded');
  const failed = children.filter(
    (child) => !succeeded.includes(child) && child.status !== 'waiting' && !child.wasSkipped,
  );
  const isWaiting = children.some(({ status }) => status === 'waiting');
  if (isWaiting && failed.length === 0 && !attempt.signal.aborted) return { outcome: 'waiting' };
  const summary = { total: children.length, succeeded: succeeded.length, failed: failed.length };
  print(attempt, { summary, results: children.map(reportOf), outputs: succeeded.map((child) => child.variables) });

  attempt.signal.throwIfAborted();
  const [first] = failed;
  if (first)
    throw new Failure(
      `parallel execution failed: ${failed.length} of ${children.length} children; the first: ${failureOf(first)}`,
    );
  const outputsJson = canonicalJson(succeeded.map((child) => ({ ...child.variables, ...child.outputs })));
  const isPartial = succeeded.some(({ status }) => status === 'partially_succeeded');
  return { outcome: isPartial ? 'partially_succeeded' : 'succeeded', published: { outputsJson } };
}

function neverRan({ workflow }: ChildCall, error: unknown): ChildOutcome {
  if (error instanceof StoreFailure) throw error;
  return {
    name: workflow,
    id: '',
    status: 'failed',
    error: messageOf(error),
    params: '',
    variables: {},
    outputs: {},
    wasSkipped: false,
  };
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
  return deepest >= 0 ? error.slice(deepest) : `child run ${name}:${id} ${status}${error && `: ${error}`}`;
}

function print({ streams }: StepAttempt, report: JsonObject): void {
  streams.write('stdout', `${JSON.stringify(report, null, 2)}\n`);
}
