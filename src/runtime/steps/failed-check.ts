import { withEnclosing } from '../../run/node.ts';
import type { FailedCheck } from '../../run/push-back.ts';
import { failedCheckOf } from '../../run/repeat.ts';
import type { Work } from '../context/work.ts';

/** The failed check of the nearest loop that has one: on the step, on a `foreach` around it, or in a calling run. */
export function nearestFailedCheck({ node, state, run: { caller } }: Work): FailedCheck | undefined {
  const own = withEnclosing(node).map(failedCheckOf).find(Boolean);
  return own ?? (caller?.work ? nearestFailedCheck(caller.work) : state.inheritance?.failedCheck);
}
