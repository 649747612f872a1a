import { join } from 'node:path';
import { textLaunch } from '../../../actions/command/launch-builder.ts';
import { chooseShell } from '../../../actions/command/shell.ts';
import type { Verification } from '../../../agent/control-calls.ts';
import type { Limits } from '../../../agent/limits.ts';
import type { Launch } from '../../../process/launch.ts';
import { agentOf } from '../../../run/state.ts';
import { logsOf } from '../../../run/step-context.ts';
import { Failure } from '../../../values/failure.ts';
import { probePlace } from '../checks.ts';
import { stepPlace } from '../place.ts';
import type { Work } from '../work.ts';
import { readTails } from './log-tails.ts';

/** Runs a goal's `verify` command. The turn names the launch, so that a later engine adopts this one and no other. */
export async function runVerify(
  work: Work,
  goal: string,
  limits: Limits,
  mayHaveStarted: boolean,
): Promise<Verification> {
  const { turns, goals } = agentOf(work.state);
  const command = goals.get(goal)?.verify;
  const dir = logsOf(work.state, work.node)?.dir;
  if (command === undefined || dir === undefined) throw new Error(`goal "${goal}" cannot be verified here`);
  const name = `verify.turn-${turns}`;
  const logs = { stdout: join(dir, `${name}.out`), stderr: join(dir, `${name}.err`) };
  try {
    const delivery = { stdout: { log: logs.stdout, copies: [] }, stderr: { log: logs.stderr, copies: [] } };
    const { error } = await work.launchAs({ name, mayHaveStarted }, await launchOf(work, command), delivery);
    return error === undefined ? {} : { error, ...readTails(logs, limits) };
  } catch (error) {
    if (error instanceof Failure) return { error: error.message };
    throw error;
  }
}

/** The place is made anew, so that the command sees the latest outputs of every step. */
async function launchOf(work: Work, command: string): Promise<Launch> {
  const place = probePlace(work, await stepPlace(work));
  const options = { stopsOnError: true, oneLine: false, isCheck: true };
  return textLaunch(await chooseShell(undefined, place), [command], options, place);
}
