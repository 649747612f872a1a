import type { JsonObject } from '../../values/json.ts';
import type { Schedule } from '../../workflow/schedule/schedule.ts';
import { ScheduleSlots } from '../../workflow/schedule/slots.ts';
import { minuteOf } from '../../workflow/schedule/wall-clock.ts';
import type { PlanInputs, SlotKind, SlotRecord, Watermarks } from './watermarks.ts';

/** The store keeps this many records of each workflow's slots. */
export const KEPT_SLOTS = 200;

export const SUSPENDED = 'the workflow was suspended';
export const MISSED = 'no scheduler was serving the workflow';

/** A run to make for a slot. */
export interface PlannedRun {
  readonly kind: 'start' | 'once';
  readonly at: number;
  readonly isCatchUp: boolean;
  readonly zone: string;
  readonly params?: JsonObject;
}

/** A `Plan` under construction. */
export class PlanDraft {
  readonly minute: number;
  readonly starts: ScheduleSlots;
  readonly records: SlotRecord[] = [];
  launch?: PlannedRun;
  readonly stops = new Set<string>();

  constructor(
    readonly schedule: Schedule,
    public marks: Watermarks,
    readonly inputs: PlanInputs,
  ) {
    this.minute = minuteOf(inputs.now);
    this.starts = new ScheduleSlots(schedule.start);
  }

  mark(changes: Partial<Watermarks>): void {
    this.marks = { ...this.marks, ...changes };
  }

  skip(kind: SlotKind, at: number, reason: string): void {
    this.records.push({ kind, at, outcome: 'skipped', reason });
  }

  /** Whether a suspension drops this slot. It drops every slot before its end, the backlog included. */
  isSuspendedAt(slot: number): boolean {
    const { suspension } = this.inputs;
    return suspension !== undefined && (suspension.isSuspended || slot < suspension.changedAt);
  }

  /** Why the workflow is not free for another run. One that waits for a person does not count. */
  get busy(): string | undefined {
    const [live] = this.inputs.live;
    if (this.launch) return `${this.launch.isCatchUp ? 'a catch-up' : 'a one-off'} run started in the same minute`;
    if (live) return `run ${live.id} was still ${live.status}`;
    return this.marks.restart && `run ${this.marks.restart.runId} was being restarted`;
  }
}
