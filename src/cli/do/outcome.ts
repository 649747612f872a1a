import { describeReported } from '../../run/spend.ts';
import { nodeOf, type RunState } from '../../run/state.ts';
import { isSuccess } from '../../run/status.ts';
import { describeLandedChecks, viewWorkspace } from '../../run/views/workspace-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { inboxOf } from '../../services/runs/inbox.ts';
import { type RunRow, readRun } from '../../services/runs/read-runs.ts';
import type { Invocation } from '../invocation.ts';
import { painterFor } from '../print/colour.ts';
import { commandToType, decisionCommands } from '../print/next-commands.ts';
import { oneLine, plain } from '../print/safe-text.ts';
import { isInteractive } from '../review/keyboard.ts';

/** Where the work is now, and what to type next. */
export async function outcomeLines(call: Invocation, engine: Engine, row: RunRow, state: RunState): Promise<string[]> {
  const paint = painterFor(process.stdout);
  const { workspace, ledger } = state;
  const command = (name: string): string => `  ${commandToType(call, [name], `${row.name}:${row.id}`)}`;
  const kept =
    workspace && workspace.branchState !== 'removed' && `The work is on the branch ${oneLine(workspace.branch)}.`;
  const used = describeReported(ledger.total);
  const cost = used ? paint('dim', ` (${used})`) : '';

  if (row.lostLogin)
    return [paint('red', `${oneLine(row.lostLogin)}.`) + cost, 'Log in, and then go on:', command('retry')];
  if (row.status === 'waiting') {
    const waiting = ['The run waits for you, with no process alive. To decide:', command('review')];
    return isInteractive() ? waiting : [...waiting, 'Or from a script:', ...(await decisions(call, engine, row))];
  }
  if (row.pullRequestUrl) {
    const goesOn = 'Its comments and failed CI runs go back to the agent by themselves. To see how it stands:';
    return [
      paint('green', `The pull request is open: ${oneLine(row.pullRequestUrl)}`) + cost,
      goesOn,
      command('status'),
    ];
  }
  if (isSuccess(row.status)) {
    const { landed } = workspace ?? {};
    const done = landed
      ? `Landed ${landed.commit.slice(0, 12)} on ${oneLine(landed.onto)}.`
      : kept || 'Done, with nothing to land.';
    const checked = workspace && viewWorkspace(workspace).landed?.checked;
    return [paint('green', done) + cost, ...(checked ? [`Checked ${oneLine(describeLandedChecks(checked))}.`] : [])];
  }
  const problem = row.error ?? row.held ?? 'the process of this run has died';
  const headline =
    row.status === 'aborted' ? 'Stopped.' : `${row.status === 'failed' ? 'Failed' : 'Not finished'}: ${plain(problem)}`;
  return [paint('red', headline) + cost, `${kept ? `${kept} ` : ''}To go on:`, command('retry')];
}

async function decisions(call: Invocation, engine: Engine, root: RunRow): Promise<string[]> {
  const commands: string[] = [];
  for (const entry of await inboxOf(engine, root)) {
    const { step } = nodeOf(await readRun(engine, entry.run), entry.task.node);
    commands.push(...decisionCommands(call, { ...entry, root }, step));
  }
  return commands.map((line) => `  ${line}`);
}
