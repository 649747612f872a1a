import { join } from 'node:path';
import { planScript } from '../../../actions/command/run-command.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { conditionContext } from '../checks.ts';
import { runExecutionContext } from '../execution-context.ts';

const TAIL_BYTES = 4 * 1024;

/** Runs `workspace.setup`, on the untouched base or over an agent's work. Returns why it failed, if it did. */
export async function runSetup(
  work: Work,
  owner: OwnedRun,
  on: 'base' | 'work',
  name: string,
): Promise<string | undefined> {
  const { workflow, origin } = owner.journal.state;
  const script = workflow.workspace?.setup ?? '';
  const launch = await planScript(script, conditionContext(work, runExecutionContext(work, owner)));
  const path = join(origin.places.logDir, 'workspace-setup.log');
  owner.engine.files.makeDir(origin.places.logDir);
  owner.log.notice(`setting up the workspace${on === 'work' ? ' again' : ''}: ${script}`, 'info');
  const log = { log: path, copies: [], tailBytes: TAIL_BYTES };
  // A directory whose set-up was cut short is made again, so there is never a launch to adopt.
  const named = { name: `setup-${name}`, mayHaveStarted: false };
  const { error, stderrTail } = await work.launchAs(
    named,
    { ...launch, sandbox: on === 'work' },
    { stdout: log, stderr: log },
  );
  work.signal.throwIfAborted();
  return error && `workspace.setup failed (${error}). The end of ${path}:\n${stderrTail.trimEnd()}`;
}
