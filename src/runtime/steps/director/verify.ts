import { join } from 'node:path';
import { textLaunch } from '../../../actions/command/launch-builder.ts';
import { chooseShell } from '../../../actions/command/shell.ts';
import type { Verification } from '../../../director/control-calls.ts';
import type { AgentLimits } from '../../../director/limits.ts';
import type { Launch } from '../../../process/launch.ts';
import { agentOf } from '../../../run/state.ts';
import { logsOf } from '../../../run/step-context.ts';
import { Failure } from '../../../values/failure.ts';
import type { Work } from '../../context/work.ts';
import { conditionContext } from '../checks.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { readTails } from './log-tails.ts';

/** Runs a goal's `verify` command. The turn names the launch, so that a later engine adopts this one and no other. */
export async function runVerify(
  work: Work,
  goal: string,
  limits: AgentLimits,
  mayHaveStarted: boolean,
): Promise<Verification> {
  const { turns, goals } = agentOf(work.state);
  const command = goals.get(goal)?.verify;
  const dir = logsOf(work.state, work.node)?.dir;
  if (command === undefined || dir === undefined) throw new Error(`goal "${goal}" cannot be verified here`);
  if (work.run.engine.script) return work.run.engine.script.verification(work);
  const name = `verify.turn-${turns}`;
  const logs = { stdout: join(dir, `${name}.out`), stderr: join(dir, `${name}.err`) };
  try {
    const output = { stdout: { log: logs.stdout, copies: [] }, stderr: { log: logs.stderr, copies: [] } };
    const { error } = await work.launchAs({ name, mayHaveStarted }, await launchOf(work, command), output);
    return error === undefined ? {} : { error, ...readTails(work.run.engine.files, logs, limits) };
  } catch (error) {
    if (error instanceof Failure) return { error: error.message };
    throw error;
  }
}

/** The context is built again, so that the command sees the latest outputs of every step. */
async function launchOf(work: Work, command: string): Promise<Launch> {
  const context = conditionContext(work, await stepExecutionContext(work));
  const options = { stopsOnError: true, oneLine: false, isCheck: true };
  return textLaunch(await chooseShell(undefined, context), [command], options, context);
}
