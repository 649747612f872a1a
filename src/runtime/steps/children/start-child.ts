import { isRetriedByCaller, retryFact } from '../../../run/retry.ts';
import { isFinished } from '../../../run/status.ts';
import { carrierOf } from '../../../run/trace/context.ts';
import { Failure } from '../../../values/failure.ts';
import { maskText } from '../../../values/secrets.ts';
import { whyNotAChild } from '../../../workflow/inspect/child-tasks.ts';
import { formatParams } from '../../../workflow/params/supplied.ts';
import { callersOf, type OwnedRun } from '../../context/owned-run.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { newRun } from '../../create/new-run.ts';
import type { LoadedWorkflow } from '../../definition/definition.ts';
import { findChild } from '../../definition/pin.ts';
import { openEnvironment } from '../../environment/open-environment.ts';
import { retryOnConflict } from '../../journal/find-run.ts';
import type { Journal } from '../../journal/journal.ts';
import { callKeyOf, childId } from './child-id.ts';
import { openChild } from './read-child.ts';

const MAX_DEPTH = 64;
const MAX_RECURSIVE_CALLS = 1000;

export function findCallable({ work: { run } }: StepAttempt, name: string): LoadedWorkflow {
  const loaded = findChild(run.journal.loaded, name, run.engine.host);
  const problem = whyNotAChild(loaded.workflow, name);
  if (problem) throw new Failure(problem);
  return loaded;
}

/** Makes sure that the call has a child, which `next` then drives. Returns its id. */
export async function startChild(attempt: StepAttempt, call: ChildCall): Promise<string> {
  const { work } = attempt;
  const id = childId(attempt, call);
  const { children, resumed, outdatedChildren } = work.node.pass;
  const link = children.get(id);
  const isOutdated = outdatedChildren?.includes(id) === true;
  if (link && (link.operation === work.operation.number || (resumed && !isOutdated))) return id;
  // A person may decide something in the child meanwhile.
  const commitLink = (): Promise<void> => work.driver.withStoreRetry(() => linkChild(attempt, call, id, isOutdated));
  await retryOnConflict(commitLink, Number.POSITIVE_INFINITY);
  return id;
}

/** Creates the child, or retries a failed one, in one commit with the parent's `child.started`. */
async function linkChild(attempt: StepAttempt, call: ChildCall, id: string, isOutdated: boolean): Promise<void> {
  const { work, signal } = attempt;
  signal.throwIfAborted();
  const journal = (await openChild(work.run, id)) ?? (await createChild(attempt, call, id));
  const { status, origin } = journal.state;
  // A retried child checks its checkouts for drift before it succeeds, and so reopens its approval itself.
  if (isRetriedByCaller(journal.state) || (isOutdated && isFinished(status))) journal.stage(retryFact());
  const params = maskText(formatParams(origin.params), journal.secrets);
  const ref = { key: origin.key, name: origin.name, id };
  const operation = work.operation.number;
  const callKey = callKeyOf(attempt, call);
  await work.driver.record([{ type: 'child.started', operation, child: ref, params, slot: callKey }], journal);
}

async function createChild(attempt: StepAttempt, call: ChildCall, id: string): Promise<Journal> {
  const { run, state, node, operation } = attempt.work;
  const loaded = findCallable(attempt, call.workflow);
  checkRecursion(run, loaded);
  const { key, name, id: parentId, root = { key, name, id: parentId }, actor } = state.origin;
  const journal = await newRun(run.engine, {
    loaded,
    id,
    params: call.params,
    variables: call.variables,
    trigger: 'subdag',
    actor,
    parent: { key, name, id: parentId, node: node.id },
    root,
    selector: call.selector,
    parentEnvironment: run.environment,
    traceCarrier: carrierOf(state, operation.number),
  });
  await run.engine.cluster?.place(attempt, call, journal);
  await openEnvironment(run.engine, journal, run.environment);
  return journal;
}

function checkRecursion(run: OwnedRun, { name, workflow }: LoadedWorkflow): void {
  const callers = callersOf(run);
  if (callers.includes(name)) run.recursion.calls += 1;
  const hint = `does "${workflow.name}" call itself for ever?`;
  if (callers.length > MAX_DEPTH) throw new Failure(`exceeds the "child depth" limit of ${MAX_DEPTH} levels; ${hint}`);
  if (run.recursion.calls > MAX_RECURSIVE_CALLS) {
    throw new Failure(`exceeds the "recursive calls" limit of ${MAX_RECURSIVE_CALLS} child runs; ${hint}`);
  }
}
