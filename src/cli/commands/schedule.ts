import type { Engine } from '../../engine/engine.ts';
import { isSchedulerUp } from '../../engine/requests/resume.ts';
import { findWorkflow, listWorkflows } from '../../engine/workflows/directory.ts';
import type { WorkflowEntry } from '../../engine/workflows/entry.ts';
import { nextRunOf } from '../../engine/workflows/schedule.ts';
import { findSuspended } from '../../engine/workflows/suspension.ts';
import { timeText } from '../../values/time-text.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print, printJson } from '../print/output.ts';

interface Listed extends Pick<WorkflowEntry, 'fileName' | 'name'> {
  readonly suspended: boolean;
  readonly nextRun?: string;
}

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
    .map((entry) => listed(call, entry, suspended));
  if (call.flags.has('json')) printJson(all);
  else print(all.length > 0 ? overview(all) : 'No workflow has a schedule.');
}

async function showSlots(call: Invocation, engine: Engine): Promise<void> {
  const entry = findWorkflow(call.host, call.target);
  for (const error of entry.errors) call.log('error', error);
  const head = listed(call, entry, await findSuspended(engine));
  const slots = (await engine.store.schedules.slots(entry.fileName)).map((slot) => ({
    ...slot,
    at: timeText(slot.at),
  }));
  if (call.flags.has('json')) return printJson({ ...head, slots });
  const rows = slots.map(({ at, kind, outcome, runId, reason }) => [at, kind, outcome, runId ?? reason ?? '']);
  const history =
    rows.length > 0 ? columns([['SLOT', 'KIND', 'OUTCOME', 'RUN OR REASON'], ...rows]) : 'No slot has come yet.';
  print(`${overview([head])}\n\n${history}`);
}

function listed(
  { host }: Invocation,
  { fileName, name, file }: WorkflowEntry,
  isSuspended: (fileName: string) => boolean,
): Listed {
  const suspended = isSuspended(fileName);
  const next = suspended ? undefined : nextRunOf(file?.entry, host);
  return { fileName, name, suspended, nextRun: next === undefined ? undefined : timeText(next) };
}

function overview(all: readonly Listed[]): string {
  const rows = all.map(({ fileName, suspended, nextRun = 'none' }) => [fileName, suspended ? 'suspended' : nextRun]);
  return columns([['WORKFLOW', 'NEXT RUN'], ...rows]);
}
