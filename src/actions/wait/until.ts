import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { sleep } from '../sleep.ts';
import type { UntilInputs } from './actions.ts';
import { instantOf } from './moment.ts';

/** Timers stand still while a machine sleeps, so the clock is read again this often. */
const RECHECK_MS = 10_000;

export async function waitUntil(inputs: UntilInputs, { run, signal }: Attempt): Promise<void> {
  const target =
    instantOf(inputs.until, run.scheduledAt ?? run.attemptStartedAt, inputs.timezone) + (inputs.offset ?? 0);
  const lateness = Date.now() - target;
  const tolerated = { continue: Number.POSITIVE_INFINITY, fail: 0, window: inputs.window ?? 0 };
  if (lateness > tolerated[inputs.if_past ?? 'continue']) {
    const passed = `${new Date(target).toISOString()} has already passed, by ${Math.ceil(lateness / 1000)}s`;
    throw new Failure(`${passed}, ${inputs.window ? 'which is more than the window' : 'and if_past is fail'}`);
  }
  while (Date.now() < target) await sleep(Math.min(target - Date.now(), RECHECK_MS), signal);
}
