import { existsSync } from 'node:fs';
import { type Backlog, type ItemRun, queueBacklog } from '../../services/do/backlog.ts';
import type { Item } from '../../services/do/items.ts';
import type { DoPlan } from '../../services/do/plan.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { columns, shortened } from '../print/columns.ts';
import { commandToType } from '../print/next-commands.ts';
import { print } from '../print/output.ts';

/** What `--each` and `--issue` name, if either is given. */
export function backlogOf({ flags, target: task }: Invocation): Backlog | undefined {
  const each = flags.all('each');
  const issues = flags.all('issue').flatMap((list) => list.split(',').map(issueNumber));
  if (each.length + issues.length === 0) {
    if (flags.has('parallel')) throw new Failure('--parallel goes with --each or --issue');
    return undefined;
  }
  if (flags.count('parallel') === 0) throw new Failure('--parallel must be at least 1');
  // The shell has expanded the pattern to two names, and the second would be taken for the task.
  if (each.length > 0 && existsSync(task)) throw new Failure("put the pattern in quotes: --each 'tasks/*.md'");
  const backlog = { each, issues, task };
  if (flags.has('run-id') && !isOneIssue(backlog, flags.has('parallel')))
    throw new Failure('--run-id names one run, so it goes only with a task or a single issue');
  return backlog;
}

/** One issue is seen through like a task that was typed. */
export function isOneIssue({ each, issues }: Backlog, isParallel: boolean): boolean {
  return !each?.length && issues?.length === 1 && !isParallel;
}

function issueNumber(text: string): number {
  const digits = /^#?([1-9]\d{0,9})$/.exec(text.trim())?.[1];
  if (!digits) throw new Failure(`--issue takes an issue's number, not "${text}"`);
  return Number(digits);
}

export async function startBacklog(call: Invocation, plan: DoPlan, items: readonly Item[]): Promise<number> {
  const options = { actor: call.actor, parallel: call.flags.count('parallel') };
  const runs = await queueBacklog(await call.openEngine(), plan, items, options);
  const started = runs.filter(({ alreadyExists }) => !alreadyExists);
  if (call.isQuiet) {
    for (const { name, dagRunId } of started) print(runLabel({ name, id: dagRunId }));
    return 0;
  }
  print(`\n${columns([['ITEM', 'RUN', 'STATUS', 'TITLE'], ...runs.map(asCells)])}\n`);
  if (started.length === 0) print('Nothing was started: each item has a run already.');
  else print(`Queued ${started.length} of ${runs.length}. They work in the background, each up to its review.`);
  if (runs.some(({ statusLabel }) => statusLabel === 'aborted' || statusLabel === 'rejected'))
    print('To start a stopped or rejected file again, give --each its own name.');
  const command = (name: string): string => commandToType(call, [name], 'do');
  print(`To see them:\n  ${command('history')}\nTo review those that wait:\n  ${command('review')}`);
  return 0;
}

function asCells({ item, name, dagRunId, title = '', statusLabel, alreadyExists }: ItemRun): string[] {
  const status = `${alreadyExists ? 'already ' : ''}${statusLabel.replace('_', ' ')}`;
  return [item, runLabel({ name, id: dagRunId }), status, shortened(title, 60)];
}
