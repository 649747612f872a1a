import type { Marks, SlotRecord, Suspension } from '../run/slots/marks.ts';

/** A schedule is known by its workflow's file name, without directory and extension. */
export interface ScheduleRow {
  /** Rises with each change, a suspension too. It is 0 before the first. */
  readonly version: number;
  readonly marks?: Marks;
  readonly suspension?: Suspension;
}

/** The claim on some slots. It is a `Conflict` unless the schedule is still at `expectedVersion`. */
export interface SlotClaim {
  readonly file: string;
  readonly expectedVersion: number;
  readonly marks: Marks;
  readonly records: readonly SlotRecord[];
}

export interface ScheduleStore {
  get(file: string): Promise<ScheduleRow>;
  /** For a claim that changes no run. Any other is part of a `RunChange`. */
  claim(claim: SlotClaim): Promise<void>;
  suspend(file: string, suspension: Suspension): Promise<void>;
  /** Whether each file that has ever been suspended still is. */
  suspensions(): Promise<Map<string, boolean>>;
  /** Newest first. */
  slots(file: string): Promise<SlotRecord[]>;
  forgetSlotsBefore(time: number): Promise<void>;
  /** The last minute in which any scheduler looked at the workflows directory. */
  watchedThrough(): Promise<number | undefined>;
  setWatchedThrough(minute: number): Promise<void>;
}
