import type { Engine } from '../../runtime/context/engine.ts';
import { listedPaths } from '../../runtime/definition/directory.ts';
import { whyNotServed } from '../../runtime/definition/lookup.ts';
import type { Host } from '../../runtime/host/host.ts';
import { Failure } from '../../values/failure.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import { paramsFromValue } from '../../workflow/params/supplied.ts';
import { ScheduleSlots } from '../../workflow/schedule/slots.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { isSchedulerUp } from '../runs/resume.ts';
import { scheduleFor } from '../schedules/schedule.ts';
import { nameClash } from './name-clash.ts';
import type { ListedWorkflow } from './search.ts';

/** Says why a workflow's next slot will make no run, as things stand. */
export async function findScheduleProblems(
  engine: Engine,
): Promise<(workflow: ListedWorkflow) => Promise<string | undefined>> {
  const { host } = engine;
  const hasScheduler = await isSchedulerUp(engine);
  const served = listedPaths(host);
  return async (workflow) => {
    const { path, file, nextRun } = workflow;
    if (!file || nextRun === undefined) return undefined;
    if (!served.has(path)) return nameClash(host, workflow) ?? 'its file is not in the main workflows directory';
    const problem = whyNotServed(host, workflow.repository) ?? (await paramsProblem(file.entry, nextRun, host));
    return problem ?? (hasScheduler ? undefined : 'no scheduler is running');
  };
}

async function paramsProblem(workflow: Workflow, slot: number, host: Host): Promise<string | undefined> {
  const { once, start } = scheduleFor(workflow, host);
  const { params = {} } = once.find(({ at }) => at === slot) ?? new ScheduleSlots(start).entryAt(slot) ?? {};
  try {
    // An `eval` may run a command, so it is left to the run.
    await bindParams(workflow.params, paramsFromValue(params), async () => undefined);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
}
