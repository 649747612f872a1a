import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import type { UntilInputs } from './actions.ts';
import { instantOf } from './moment.ts';

export function targetOf(inputs: UntilInputs, { run }: Attempt, now: number): number {
  const target =
    instantOf(inputs.until, run.scheduledAt ?? run.attemptStartedAt, inputs.timezone) + (inputs.offset ?? 0);
  const lateness = now - target;
  const tolerated = { continue: Number.POSITIVE_INFINITY, fail: 0, window: inputs.window ?? 0 };
  if (lateness > tolerated[inputs.if_past ?? 'continue']) {
    const passed = `${new Date(target).toISOString()} has already passed, by ${Math.ceil(lateness / 1000)}s`;
    throw new Failure(`${passed}, ${inputs.window ? 'which is more than the window' : 'and if_past is fail'}`);
  }
  return target;
}
