import type { JsonObject } from '../../values/json.ts';
import type { Schedule } from '../../workflow/schedule/schedule.ts';
import { Slots } from '../../workflow/schedule/slots.ts';
import { minuteOf } from '../../workflow/schedule/wall-clock.ts';
import type { Marks, Situation, SlotKind, SlotRecord } from './marks.ts';

/** The store keeps this many records of each workflow's slots. */
export const KEPT_SLOTS = 200;

export const SUSPENDED = 'the workflow was suspended';
export const MISSED = 'no scheduler was serving the workflow';

/** A run to make for a slot. */
export interface Launch {
  readonly kind: 'start' | 'once';
  readonly at: number;
  readonly isCatchUp: boolean;
  readonly zone: string;
  readonly params?: JsonObject;
}

/** A plan while it is being made. */
export class Draft {
  readonly minute: number;
  readonly starts: Slots;
  readonly records: SlotRecord[] = [];
  launch?: Launch;
  readonly stops = new Set<string>();

  constructor(
    readonly schedule: Schedule,
    public marks: Marks,
    readonly situation: Situation,
  ) {
    this.minute = minuteOf(situation.now);
    this.starts = new Slots(schedule.start);
  }

  mark(changes: Partial<Marks>): void {
    this.marks = { ...this.marks, ...changes };
  }

  skip(kind: SlotKind, at: number, reason: string): void {
    this.records.push({ kind, at, outcome: 'skipped', reason });
  }

  /** A suspension drops what was owed when it began, and nothing from before its end is run afterwards. */
  isSuspendedAt(slot: number): boolean {
    const { suspension } = this.situation;
    return suspension !== undefined && (suspension.isSuspended || slot < suspension.changedAt);
  }

  /** Why the workflow is not free for another run. One that waits for a person does not count. */
  get busy(): string | undefined {
    const [live] = this.situation.live;
    if (this.launch) return `${this.launch.isCatchUp ? 'a catch-up' : 'a one-off'} run started in the same minute`;
    if (live) return `run ${live.id} was still ${live.status}`;
    return this.marks.restart && `run ${this.marks.restart.runId} was being restarted`;
  }
}
