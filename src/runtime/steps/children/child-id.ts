import { withEnclosing } from '../../../run/node.ts';
import type { Json } from '../../../values/json.ts';
import { sealJson } from '../../../values/secrets.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { derivedId } from '../../host/ids.ts';

/**
 * Within one pass through a step, a call keeps its child, even if a time in its params has changed. After a retry of
 * the run it gets the same child for the same params, and after a repeat or a push-back always another.
 */
export function childId(attempt: StepAttempt, call: ChildCall): string {
  const { node, state } = attempt.work;
  const earlier = state.children.byCall.get(callKeyOf(attempt, call));
  const kept = withEnclosing(node).at(-1)?.pass.keptChildren;
  if (earlier && (node.pass.children.has(earlier) || kept?.has(earlier))) return earlier;

  const { workflow, params, variables, selector, item, about } = call;
  const data = [workflow, params.values, variables, call.call, item === undefined ? undefined : selector];
  return idOf(attempt, about ? [...data, about] : data);
}

/** A key for the call, made only of what cannot change while the step is under way. */
export function callKeyOf(attempt: StepAttempt, { call, item }: ChildCall): string {
  const entries = withEnclosing(attempt.work.node).map(
    ({ graph }) => graph.item?.loop.entries[graph.item.index]?.value,
  );
  return idOf(attempt, [entries, call, item]);
}

/** A secret counts by its name, so that renewing it changes nothing. */
function idOf({ work }: StepAttempt, data: readonly unknown[]): string {
  const { key, secrets } = work.run.journal;
  const passes = withEnclosing(work.node).map((each) => [each.generation, each.pass.repeatIndex]);
  return derivedId(key, work.node.id, passes, sealJson(data as Json, secrets));
}
