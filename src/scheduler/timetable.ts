import type { Engine } from '../engine/engine.ts';
import { messageOf } from '../values/failure.ts';
import { DAY, minuteOf } from '../workflow/schedule/wall-clock.ts';
import { claimSlots, type Moment } from './claim-slots.ts';
import { say, waitBriefly } from './duty.ts';
import { type ScheduledWorkflow, ScheduledWorkflows } from './scheduled-workflows.ts';

const KEEP_SLOTS_MS = 90 * DAY;
const AFTER_FAULT_MS = 15_000;

/** Looks at each schedule when its time comes, and not before. */
export class Timetable {
  private readonly workflows: ScheduledWorkflows;
  private readonly serving = new Set<string>();
  private minute = 0;

  constructor(
    private readonly engine: Engine,
    private readonly signal: AbortSignal,
  ) {
    this.workflows = new ScheduledWorkflows(engine);
  }

  async serve(): Promise<void> {
    const { schedules } = this.engine.store;
    const now = Date.now();
    const [last, minute] = [this.minute, minuteOf(now)];
    if (minute !== last || this.workflows.isStale) this.workflows.reload();
    const isSetBack = minute < last;
    const due = this.workflows.all.filter(
      (each) => (each.wakeAt <= now || isSetBack) && !this.serving.has(each.fileName),
    );
    if (due.length > 0) {
      const moment = { now, watchedThrough: await schedules.watchedThrough() };
      for (const workflow of due) {
        if (this.signal.aborted) return;
        await waitBriefly(this.serveOne(workflow, moment));
      }
    }
    if (minute === last) return;
    this.minute = minute;
    await schedules.setWatchedThrough(minute);
    if (Math.floor(minute / DAY) !== Math.floor(last / DAY)) await schedules.forgetSlotsBefore(now - KEEP_SLOTS_MS);
  }

  close(): void {
    this.workflows.close();
  }

  private async serveOne(workflow: ScheduledWorkflow, moment: Moment): Promise<void> {
    this.serving.add(workflow.fileName);
    try {
      workflow.wakeAt = await claimSlots(this.engine, workflow, moment);
    } catch (error) {
      workflow.wakeAt = moment.now + AFTER_FAULT_MS;
      if (!this.signal.aborted) say(this.engine, 'error', `the schedule of ${workflow.path}: ${messageOf(error)}`);
    }
    this.serving.delete(workflow.fileName);
  }
}
