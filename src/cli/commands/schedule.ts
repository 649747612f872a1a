import type { Engine } from '../../runtime/context/engine.ts';
import { findWorkflow, listWorkflows } from '../../runtime/definition/directory.ts';
import { whyNotServed } from '../../runtime/definition/lookup.ts';
import type { Host } from '../../runtime/host/host.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import { slotHistoryOf } from '../../services/schedules/schedule.ts';
import { findSuspended } from '../../services/schedules/suspension.ts';
import { type ListedWorkflow, listed } from '../../services/workflows/search.ts';
import { timeText } from '../../values/time.ts';
import { displayName } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print, printJson } from '../print/output.ts';

type Listed = Pick<ListedWorkflow, 'fileName' | 'name' | 'suspended'> & {
  readonly nextRun?: string;
  readonly isAdded?: false;
};

export async function schedule(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  await (call.target ? showSlots(call, engine) : listSchedules(call, engine));
  if (!(await isSchedulerUp(engine))) call.log('warn', 'no scheduler is running, so no schedule fires');
}

async function listSchedules(call: Invocation, engine: Engine): Promise<void> {
  const { entries, errors } = listWorkflows(call.host);
  for (const error of [...errors, ...entries.flatMap((entry) => entry.errors)]) call.log('error', error);
  const suspended = await findSuspended(engine);
  const all = entries
    .filter(({ file }) => file?.entry.sections.schedule)
    .map((entry) => viewOf(call.host, listed(call.host, entry, suspended)));
  if (call.flags.has('json')) printJson(all);
  else print(all.length > 0 ? overview(all) : 'No workflow has a schedule.');
}

async function showSlots(call: Invocation, engine: Engine): Promise<void> {
  const entry = findWorkflow(call.host, call.target);
  for (const error of entry.errors) call.log('error', error);
  const head = viewOf(call.host, listed(call.host, entry, await findSuspended(engine)));
  const slots = (await slotHistoryOf(engine, entry.fileName)).map((slot) => ({
    ...slot,
    at: timeText(slot.at),
  }));
  if (call.flags.has('json')) return printJson({ ...head, slots });
  const rows = slots.map(({ at, kind, outcome, runId, reason }) => [at, kind, outcome, runId ?? reason ?? '']);
  const history =
    rows.length > 0 ? columns([['SLOT', 'KIND', 'OUTCOME', 'RUN OR REASON'], ...rows]) : 'No slot has come yet.';
  print(`${overview([head])}\n\n${history}`);
}

function viewOf(host: Host, { fileName, name, suspended, nextRun, repository }: ListedWorkflow): Listed {
  const isAdded = whyNotServed(host, repository) ? false : undefined;
  return { fileName, name, suspended, nextRun: timeText(nextRun) || undefined, isAdded };
}

function overview(all: readonly Listed[]): string {
  const when = ({ suspended, isAdded, nextRun = 'none' }: Listed): string => {
    if (suspended) return 'suspended';
    return isAdded === false ? `${nextRun}, only if a scheduler has been given this checkout` : nextRun;
  };
  return columns([['WORKFLOW', 'NEXT RUN'], ...all.map((each) => [displayName(each.fileName), when(each)])]);
}
