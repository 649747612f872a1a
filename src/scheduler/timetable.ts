import { logMessage, waitBriefly } from '../runtime/context/background-task.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { claimSlots, type Moment } from '../services/schedules/claim-slots.ts';
import { markWatched, watchedThrough } from '../services/schedules/schedule.ts';
import { messageOf } from '../values/failure.ts';
import { minuteOf } from '../workflow/schedule/wall-clock.ts';
import { ScheduledWorkflows, type WatchedSchedule } from './scheduled-workflows.ts';

const RETRY_MS = 15_000;

/** Serves each schedule when its next slot is due. */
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
    const now = this.engine.clock.now();
    const [last, minute] = [this.minute, minuteOf(now)];
    if (minute !== last || this.workflows.isStale) this.workflows.reload();
    const isSetBack = minute < last;
    const due = this.workflows.all.filter(
      (each) => (each.wakeAt <= now || isSetBack) && !this.serving.has(each.fileName),
    );
    if (due.length > 0) {
      const moment = { now, watchedThrough: await watchedThrough(this.engine) };
      for (const workflow of due) {
        if (this.signal.aborted) return;
        await waitBriefly(this.engine, this.serveOne(workflow, moment));
      }
    }
    if (minute === last) return;
    this.minute = minute;
    await markWatched(this.engine, minute, last);
  }

  close(): void {
    this.workflows.close();
  }

  private async serveOne(workflow: WatchedSchedule, moment: Moment): Promise<void> {
    this.serving.add(workflow.fileName);
    try {
      workflow.wakeAt = await claimSlots(this.engine, workflow, moment);
    } catch (error) {
      workflow.wakeAt = moment.now + RETRY_MS;
      if (!this.signal.aborted)
        logMessage(this.engine, 'error', `the schedule of ${workflow.path}: ${messageOf(error)}`);
    }
    this.serving.delete(workflow.fileName);
  }
}
