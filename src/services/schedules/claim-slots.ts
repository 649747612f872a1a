import type { PlannedRun } from '../../run/schedule/draft.ts';
import { planSlots } from '../../run/schedule/plan.ts';
import type { PlanInputs, SlotRecord } from '../../run/schedule/watermarks.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { queuedRun } from '../../runtime/create/enqueue.ts';
import { projectOf } from '../../runtime/definition/find-file.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { hashOf } from '../../runtime/host/ids.ts';
import { retryOnConflict } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { SlotClaim } from '../../store/schedules.ts';
import { Failure } from '../../values/failure.ts';
import { timeText } from '../../values/time.ts';
import { shortName } from '../../workflow/full-name.ts';
import { paramsFromValue } from '../../workflow/params/supplied.ts';
import { nextStart, previousStart } from '../../workflow/schedule/slots.ts';
import { finishRestart } from './restart.ts';
import type { ScheduledWorkflow } from './schedule.ts';

export type Moment = Pick<PlanInputs, 'now' | 'watchedThrough'>;

/**
 * Acts on the workflow's due slots (its scheduled times), and returns when to check again. The claim on the slots is
 * committed together with the runs that it creates or stops, so another scheduler sees all of it or none.
 */
export function claimSlots(engine: Engine, workflow: ScheduledWorkflow, moment: Moment): Promise<number> {
  const { store } = engine;
  const { fileName: file, name, schedule } = workflow;
  return retryOnConflict(async () => {
    const { version, marks, suspension } = await finishRestart(engine, workflow, moment.now);
    const project = projectOf(workflow.path, engine.host);
    const live = await store.runTimes.live(name, project);
    const [latest] = await store.listRuns({ name, project, limit: 1 });
    const situation = { ...moment, suspension, live, latest };

    let plan = planSlots(schedule, marks, situation);
    let launched: Launched | undefined;
    try {
      launched = plan.launch && (await launch(engine, workflow, plan.launch));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const obstacle = `its run could not be made: ${error.message}`;
      logMessage(engine, 'error', `the schedule of ${workflow.path}: ${obstacle}`);
      plan = planSlots(schedule, marks, { ...situation, obstacle });
    }

    if (plan.hasChanges) {
      const journals = launched?.journal ? [launched.journal] : [];
      for (const row of live.filter(({ id }) => plan.stops.includes(id))) {
        const journal = await Journal.open(engine, row);
        journal.stage({ type: 'run.stopped', actor: { name: 'the schedule', id: 'scheduler' } });
        journals.push(journal);
      }
      const records = launched ? [...plan.records, launched.record] : plan.records;
      await commitClaim(engine, { file, expectedVersion: version, marks: plan.marks, records }, journals);
      logRecords(engine, name, records);
    }
    return plan.marks.restart ? moment.now : plan.wakeAt;
  });
}

interface Launched {
  readonly record: SlotRecord;
  readonly journal?: Journal;
}

async function launch(engine: Engine, workflow: ScheduledWorkflow, slot: PlannedRun): Promise<Launched> {
  const { kind, at, isCatchUp } = slot;
  const fixedId = fixedRunId(workflow.name, slot);
  if (fixedId && (await engine.store.findRun(workflow.name, fixedId))) {
    return { record: { kind, at, outcome: 'skipped', reason: `run ${fixedId} already exists` } };
  }
  const journal = await scheduledRun(engine, workflow, slot);
  return {
    journal,
    record: { kind, at, outcome: isCatchUp ? 'caught-up' : 'started', runId: journal.state.origin.id },
  };
}

function commitClaim({ store }: Engine, claim: SlotClaim, [first, ...others]: readonly Journal[]): Promise<void> {
  if (!first) return store.schedules.claim(claim);
  first.stageSlots(claim);
  return commitAndLog(first, ...others);
}

/** Skipped slots are grouped by reason, so that hours of downtime log one line and not hundreds. */
function logRecords(engine: Engine, name: string, records: readonly SlotRecord[]): void {
  for (const { at, outcome, runId } of records.filter((record) => record.runId)) {
    logMessage(engine, 'info', `${outcome} for the slot of ${timeText(at)}`, `${shortName(name)}:${runId}`);
  }
  for (const reason of new Set(records.flatMap((record) => record.reason ?? []))) {
    const times = records.filter((record) => record.reason === reason).map(({ at }) => timeText(at));
    const slots = times.length === 1 ? 'the slot of' : `${times.length} slots up to`;
    logMessage(engine, 'info', `${name} skipped ${slots} ${times.sort().at(-1)}: ${reason}`);
  }
}

/** The run for a slot, queued but not yet committed. */
function scheduledRun(engine: Engine, workflow: ScheduledWorkflow, launch: PlannedRun): Promise<Journal> {
  const { schedule, path, name } = workflow;
  const { at, zone, params, isCatchUp } = launch;
  return queuedRun(engine, {
    loaded: pinDefinition(path, engine.host),
    id: fixedRunId(name, launch),
    params: params && paramsFromValue(params),
    trigger: isCatchUp ? 'catchup' : 'scheduler',
    scheduledAt: at,
    slot: { previous: previousStart(schedule, at), next: nextStart(schedule, at), zone },
  });
}

/** Catch-up and one-off runs have ids that say which slot they are for. */
function fixedRunId(name: string, { kind, isCatchUp, at }: PlannedRun): string | undefined {
  if (kind === 'start' && !isCatchUp) return undefined;
  const stamp = timeText(at).replace(/[-:Z]/g, '');
  const label = shortName(name).replaceAll('.', '_').slice(0, 31);
  return [isCatchUp ? 'catchup' : 'oneoff', label, hashOf(name).slice(0, 8), stamp].join('-');
}
