import { DAY } from '../../workflow/schedule/wall-clock.ts';
import { carryOut, finishedRuns } from '../deletion.ts';
import type { Invocation } from '../invocation.ts';

export async function cleanup(call: Invocation): Promise<void> {
  const { flags } = call;
  const age = (flags.count('retention-days') ?? 0) * DAY;
  await carryOut(call, await finishedRuns(call, await call.openEngine(), age), flags.has('yes'));
}
