import { childOf, isAtRest } from '../../../run/children.ts';
import { isSuccess } from '../../../run/status.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import { untilOneRests } from './await-children.ts';
import { callForItem } from './calls.ts';
import { childId } from './child-id.ts';
import { readChild } from './read-child.ts';

/**
 * Carries on a fan-out that was waiting for people, and says whether it waits again. It works out the calls of only
 * those children that have moved, so that a decision costs little more among many. If it returns false, the step goes
 * through all of its calls as usual.
 */
export async function waitsAgain(body: ChildBody, attempt: StepAttempt): Promise<boolean> {
  const { work, signal } = attempt;
  const { items, children, resumed, outdatedChildren, repeatIndex } = work.node.pass;
  if (!items || !resumed || outdatedChildren) return false;
  const ids = [...children.values()].filter((link) => link.repeatIndex === repeatIndex).map(({ id }) => id);
  if (ids.length !== items.length) return false;

  let isAnyWaiting = false;
  for (const [index, id] of ids.entries()) {
    if (!isAtRest(childOf(work.state, id))) await untilOneRests(attempt, [id]);
    const { status, wasSkipped, error, lastDrive = 0 } = childOf(work.state, id);
    if (error || !(status === 'waiting' || isSuccess(status) || wasSkipped)) return false;
    isAnyWaiting ||= status === 'waiting';
    if (lastDrive <= work.operation.number) continue;
    const call = await callForItem(body, attempt, items[index] ?? null);
    // Children start in the order of their items, unless one could not start at first.
    if (childId(attempt, call) !== id) return false;
    await readChild(attempt, call, id);
  }
  return isAnyWaiting && !signal.aborted;
}
