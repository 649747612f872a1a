import { join } from 'node:path';
import type { CommandContext } from '../../../actions/command/context.ts';
import { planScript } from '../../../actions/command/run-command.ts';
import type { Launch, LaunchResult } from '../../../process/launch.ts';
import type { Order } from '../../../process/protocol.ts';
import type { RunState } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import type { Engine } from '../../context/engine.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { conditionContext } from '../checks.ts';
import { runExecutionContext } from '../execution-context.ts';

const TAIL_BYTES = 4 * 1024;

/** How the name of each launch of `setup` begins. */
export const SETUP_LAUNCH = 'setup-';

/** Runs `workspace.setup`, on the untouched base or over an agent's work. Returns why it failed, if it did. */
export async function runSetup(
  work: Work,
  owner: OwnedRun,
  on: 'base' | 'work',
  name: string,
): Promise<string | undefined> {
  const { state } = owner.journal;
  const { launch, output } = await planSetup(
    owner.engine,
    state,
    conditionContext(work, runExecutionContext(work, owner)),
  );
  owner.log.notice(
    `setting up the workspace${on === 'work' ? ' again' : ''}: ${state.workflow.workspace?.setup}`,
    'info',
  );
  // A directory whose set-up was cut short is made again, so there is never a launch to adopt.
  const named = { name: `${SETUP_LAUNCH}${name}`, mayHaveStarted: false };
  const result = await work.driver.unlessOver(() =>
    work.launchAs(named, { ...launch, sandbox: on === 'work' }, output),
  );
  work.signal.throwIfAborted();
  if (result.ending === 'interrupted') throw new Failure(`workspace.setup was ${result.error}`);
  return setupFailure(state, result);
}

export async function planSetup(
  { files }: Engine,
  state: RunState,
  context: CommandContext,
): Promise<{ launch: Launch; output: Pick<Order, 'stdout' | 'stderr'> }> {
  files.makeDir(state.origin.places.logDir);
  const log = { log: logOf(state), copies: [], tailBytes: TAIL_BYTES };
  const launch = await planScript(state.workflow.workspace?.setup ?? '', context);
  return { launch, output: { stdout: log, stderr: log } };
}

export function setupFailure(state: RunState, { error, stderrTail }: LaunchResult): string | undefined {
  return error && `workspace.setup failed (${error}). The end of ${logOf(state)}:\n${stderrTail.trimEnd()}`;
}

function logOf({ origin }: RunState): string {
  return join(origin.places.logDir, 'workspace-setup.log');
}
