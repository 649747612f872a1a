import type { Engine } from '../engine/engine.ts';
import { Journal } from '../engine/journal/journal.ts';
import { commitAndLog } from '../engine/requests/enqueue.ts';
import { racing } from '../engine/requests/find-run.ts';
import type { Launch } from '../run/slots/draft.ts';
import type { Situation, SlotRecord } from '../run/slots/marks.ts';
import { planSlots } from '../run/slots/plan.ts';
import type { SlotClaim } from '../store/schedules.ts';
import { Failure } from '../values/failure.ts';
import { timeText } from '../values/time-text.ts';
import { say } from './duty.ts';
import { finishRestart } from './restart.ts';
import { fixedRunId, scheduledRun } from './scheduled-run.ts';
import type { ScheduledWorkflow } from './scheduled-workflows.ts';

export type Moment = Pick<Situation, 'now' | 'watchedThrough'>;

/**
 * Acts on the workflow's slots that have come, and returns when to look again. The claim on them commits with the runs
 * that it makes or stops, so a rival scheduler, or the next after a crash, finds all of it done or none.
 */
export function claimSlots(engine: Engine, workflow: ScheduledWorkflow, moment: Moment): Promise<number> {
  const { store } = engine;
  const { fileName: file, name, schedule } = workflow;
  return racing(async () => {
    const { version, marks, suspension } = await finishRestart(engine, workflow, moment.now);
    const live = await store.runTimes.live(name);
    const [latest] = await store.listRuns({ name, limit: 1 });
    const situation = { ...moment, suspension, live, latest };

    let plan = planSlots(schedule, marks, situation);
    let launched: Launched | undefined;
    try {
      launched = plan.launch && (await launch(engine, workflow, plan.launch));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const obstacle = `its run could not be made: ${error.message}`;
      say(engine, 'error', `the schedule of ${workflow.path}: ${obstacle}`);
      plan = planSlots(schedule, marks, { ...situation, obstacle });
    }

    if (plan.isNews) {
      const journals = launched?.journal ? [launched.journal] : [];
      for (const row of live.filter(({ id }) => plan.stops.includes(id))) {
        const journal = await Journal.open(store, row);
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

async function launch(engine: Engine, workflow: ScheduledWorkflow, slot: Launch): Promise<Launched> {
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

/** Hours of downtime make one line, not hundreds. */
function logRecords(engine: Engine, name: string, records: readonly SlotRecord[]): void {
  for (const { at, outcome, runId } of records.filter((record) => record.runId)) {
    say(engine, 'info', `${outcome} for the slot of ${timeText(at)}`, `${name}:${runId}`);
  }
  for (const reason of new Set(records.flatMap((record) => record.reason ?? []))) {
    const times = records.filter((record) => record.reason === reason).map(({ at }) => timeText(at));
    const slots = times.length === 1 ? 'the slot of' : `${times.length} slots up to`;
    say(engine, 'info', `${name} skipped ${slots} ${times.sort().at(-1)}: ${reason}`);
  }
}
