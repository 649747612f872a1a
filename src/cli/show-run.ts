import { nodeOf } from '../run/state.ts';
import { isFinished } from '../run/status.ts';
import type { RunView } from '../run/views/run-view.ts';
import { restsOnPullRequest } from '../run/views/summary.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { listInbox } from '../services/runs/inbox.ts';
import { isInterrupted, listRuns, type RunRow, readRun, runByKey } from '../services/runs/read-runs.ts';
import { readBriefView } from '../services/runs/read-view.ts';
import { isForThisHome } from '../services/runs/resume.ts';
import { whyQueued } from '../services/runs/why-queued.ts';
import { timeText } from '../values/time.ts';
import type { Invocation } from './invocation.ts';
import { commandToType, decisionCommands } from './print/next-commands.ts';
import { printRunTree } from './print/run-tree.ts';

/** Adds why the run is not running, which is not in its journal. */
export async function withHolds(engine: Engine, row: RunRow, view: RunView): Promise<RunView> {
  const holds = (await whyQueued(engine, [row]))(row);
  return holds.length > 0 ? { ...view, held: holds.map(({ message }) => message).join('; ') } : view;
}

/** Prints a run's tree, and what to type if it needs a person. */
export async function showRun(call: Invocation, engine: Engine, row: RunRow): Promise<void> {
  let writtenLogs: Set<string> | undefined;
  const read = async (run: RunRow): Promise<RunView> => {
    const found = await readBriefView(engine, run);
    for (const path of found.writtenLogs ?? []) writtenLogs = (writtenLogs ?? new Set<string>()).add(path);
    return withHolds(engine, run, found.view);
  };
  const children = new Map<string, RunView>();
  const family = call.flags.has('recursive-output') ? [row] : [];
  for (const parent of family) {
    for (const child of await listRuns(engine, { parentKey: parent.key })) {
      children.set(child.id, await read(child));
      family.push(child);
    }
  }
  const notes = isFinished(row.status) ? [] : await advice(call, engine, row);
  printRunTree(await read(row), { children, notes, writtenLogs });
}

async function advice(call: Invocation, engine: Engine, row: RunRow): Promise<string[]> {
  const root = (await runByKey(engine, row.rootKey)) ?? row;
  const retry = commandToType(call, ['retry', '--run-id', root.id], root.name);
  const notes: string[] = [];
  if (!isForThisHome(engine, row)) {
    if (isInterrupted(row)) notes.push('The process of this run has died. The next one that may have it carries on.');
  } else if (isInterrupted(row)) {
    notes.push(`The process of this run has died. Its steps outlive it, and none is lost. To carry on:\n  ${retry}`);
  } else if (row.held) {
    notes.push(`To carry on, from a shell that has what the run needs:\n  ${retry}`);
  }
  if (restsOnPullRequest(root))
    notes.push(`The pull request is next read at ${timeText(root.resumesAt)}. To read it at once:\n  ${retry}`);
  else if (root.resumesAt !== undefined)
    notes.push(`It goes on by itself at ${timeText(root.resumesAt)}. To try at once:\n  ${retry}`);
  if (root.lostLogin) notes.push(`${root.lostLogin}. Log in, and then carry on:\n  ${retry}`);
  const open = (await listInbox(engine)).filter((entry) => entry.root.key === row.key || entry.run.key === row.key);
  if (open.length === 0) return notes;
  const commands: string[] = [];
  for (const entry of open) {
    const { step } = nodeOf(await readRun(engine, entry.run), entry.task.node);
    commands.push(...decisionCommands(call, entry, step));
  }
  return [
    ...notes,
    `To review:\n  ${commandToType(call, ['review'], `${root.name}:${root.id}`)}`,
    `Or decide at once:\n  ${commands.join('\n  ')}`,
  ];
}
