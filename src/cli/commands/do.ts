import type { RunRequest } from '../../runtime/create/new-run.ts';
import { type Backlog, itemRequest, readBacklog } from '../../services/do/backlog.ts';
import { type DoPlan, type Doubt, planDo } from '../../services/do/plan.ts';
import { doRequest, refuseDoubts } from '../../services/do/request.ts';
import { startRun } from '../../services/runs/start.ts';
import { Failure } from '../../values/failure.ts';
import type { DoOptions } from '../../workflow/do/do-workflow.ts';
import { backlogOf, isOneIssue, startBacklog } from '../do/backlog.ts';
import { askAbout, remedyFor } from '../do/doubts.ts';
import { optionsOf } from '../do/options.ts';
import { describePlan } from '../do/plan-text.ts';
import { seeThrough } from '../do/session.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';
import { printStyled } from '../print/output.ts';
import { isInteractive } from '../review/keyboard.ts';

export async function doTask(call: Invocation): Promise<number> {
  const { flags, actor, target: task } = call;
  if (flags.has('print')) return printWorkflow(call);
  const backlog = backlogOf(call);
  if (backlog) return doBacklog(call, backlog);
  if (!task.trim())
    throw new Failure('say what the agent should do: reprise do "Make the importer accept empty files"');
  const plan = await settledPlan(call);
  return doOne(call, plan, doRequest(plan, { task, actor, id: flags.text('run-id') }, remedyFor));
}

async function doBacklog(call: Invocation, backlog: Backlog): Promise<number> {
  const { host, flags, actor } = call;
  const isOne = isOneIssue(backlog, flags.has('parallel'));
  const plan = await settledPlan(call, isOne);
  refuseDoubts(plan.doubts, remedyFor);
  const items = await readBacklog(host, plan, backlog);
  if (isOne && items[0]) return doOne(call, plan, itemRequest(plan, items[0], actor, flags.text('run-id')));
  if (!call.isQuiet) printStyled(describePlan(plan));
  return startBacklog(call, plan, items);
}

function doOne(call: Invocation, plan: DoPlan, request: RunRequest): Promise<number> {
  if (call.isQuiet) return runInForeground(call, (engine) => startRun(engine, request));
  printStyled(describePlan(plan));
  return seeThrough(call, (engine) => startRun(engine, request));
}

async function printWorkflow({ host, flags }: Invocation): Promise<number> {
  const { text, doubts } = await planDo(host, '.', optionsOf(flags));
  // The workflow may be meant for another machine.
  const isOfText = ({ option }: Doubt): boolean => option !== 'sandbox';
  refuseDoubts(doubts.filter(isOfText), remedyFor);
  printStyled(text.trimEnd());
  return 0;
}

/** At a terminal, it asks about whatever could not be worked out. */
async function settledPlan({ host, flags, isQuiet }: Invocation, staysWithRun = true): Promise<DoPlan> {
  const isAttended = (!isQuiet && isInteractive()) || undefined;
  for (let options: DoOptions = { ...optionsOf(flags), isAttended: staysWithRun ? isAttended : undefined }; ; ) {
    const plan = await planDo(host, '.', options);
    const [doubt] = plan.doubts;
    const answer = doubt && isAttended && (await askAbout(doubt));
    if (!answer) return plan;
    options = { ...options, ...answer };
  }
}
