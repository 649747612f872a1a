import { NEVER } from '../../workflow/schedule/recurrence.ts';
import type { Schedule } from '../../workflow/schedule/schedule.ts';
import { ScheduleSlots } from '../../workflow/schedule/slots.ts';
import { MINUTE, minuteOf } from '../../workflow/schedule/wall-clock.ts';
import { catchUp, collectMissed } from './catch-up.ts';
import { KEPT_SLOTS, MISSED, PlanDraft, type PlannedRun, SUSPENDED } from './draft.ts';
import { armOneOffs, fireOneOff } from './one-offs.ts';
import { marksFor, type PlanInputs, type SlotRecord, type Watermarks } from './watermarks.ts';

/** What to commit, all or nothing. */
export interface Plan {
  readonly marks: Watermarks;
  /** The record of each decided slot, except that of `launch`, whose run has no id yet. */
  readonly records: readonly SlotRecord[];
  readonly launch?: PlannedRun;
  /** The ids of the runs to stop. */
  readonly stops: readonly string[];
  readonly hasChanges: boolean;
  /** When there may next be something to do. */
  readonly wakeAt: number;
}

/** Decides every slot that has come and has not been decided. At most one run starts in a minute. */
export function planSlots(schedule: Schedule, stored: Watermarks | undefined, inputs: PlanInputs): Plan {
  const draft = new PlanDraft(schedule, marksFor(schedule, stored, inputs), inputs);
  const [stops, restarts] = [new ScheduleSlots(schedule.stop), new ScheduleSlots(schedule.restart)];
  armOneOffs(draft);
  const isNewMinute = draft.minute > draft.marks.through;
  if (isNewMinute) {
    collectMissed(draft);
    stopOrRestart(draft, 'stop', stops);
    stopOrRestart(draft, 'restart', restarts);
    fireOneOff(draft);
    catchUp(draft);
    startCurrentSlot(draft);
  }
  const { records, launch, minute } = draft;
  // A minute in which nothing happened is not worth a write.
  const hasChanges =
    records.length > 0 || launch !== undefined || JSON.stringify(draft.marks) !== JSON.stringify(stored);
  const marks = isNewMinute ? { ...draft.marks, through: minute } : draft.marks;
  const slots = [draft.starts, stops, restarts].map((each) => each.after(marks.through));
  const owed = Math.min(NEVER, ...slots, ...marks.armed, ...marks.backlog);
  return { marks, records, launch, stops: [...draft.stops], hasChanges, wakeAt: Math.max(owed, minute + MINUTE) };
}

function startCurrentSlot(draft: PlanDraft): void {
  const { minute: at, inputs } = draft;
  const entry = draft.starts.entryAt(at);
  if (!entry || draft.schedule.once.some((each) => each.at === at)) return;
  const reason = draft.isSuspendedAt(at) ? SUSPENDED : (draft.busy ?? whyUnneeded(draft) ?? inputs.obstacle);
  if (reason) draft.skip('start', at, reason);
  else draft.launch = { kind: 'start', at, isCatchUp: false, zone: entry.zone, params: entry.params };
}

function whyUnneeded({ schedule, inputs: { latest }, marks, minute, starts }: PlanDraft): string | undefined {
  if (latest?.scheduledAt !== undefined && minuteOf(latest.scheduledAt) === minute) {
    return `run ${latest.id} already belongs to this slot`;
  }
  if (!schedule.skipsIfSuccessful || latest?.status !== 'succeeded') return undefined;
  if (latest.createdAt < (marks.editedAt ?? 0)) return undefined;
  const previous = starts.before(minute) ?? 0;
  // The run of the slot before must not count, or a healthy workflow would run only every second slot.
  const isSince = latest.scheduledAt === undefined ? latest.createdAt >= previous : latest.scheduledAt > previous;
  return isSince ? `run ${latest.id} has succeeded since the slot before (skip_if_successful)` : undefined;
}

/** Stops and restarts are never caught up: a late one would hit a run that it was not meant for. */
function stopOrRestart(draft: PlanDraft, kind: 'stop' | 'restart', slots: ScheduleSlots): void {
  const { minute, marks, inputs } = draft;
  for (const at of slots.between(marks.through, minute, KEPT_SLOTS)) {
    draft.skip(kind, at, draft.isSuspendedAt(at) ? SUSPENDED : MISSED);
  }
  if (!slots.entryAt(minute)) return;
  const running = inputs.live.filter(({ id, status }) => status === 'running' && !draft.stops.has(id));
  const runId = running[0]?.id ?? (kind === 'stop' ? marks.restart?.runId : undefined);
  if (draft.isSuspendedAt(minute)) {
    draft.skip(kind, minute, SUSPENDED);
  } else if (runId === undefined) {
    draft.skip(kind, minute, 'no run was running');
  } else {
    for (const { id } of kind === 'stop' ? running : running.slice(0, 1)) draft.stops.add(id);
    draft.records.push({ kind, at: minute, outcome: kind === 'stop' ? 'stopped' : 'restarted', runId });
    draft.mark({ restart: kind === 'stop' ? undefined : { at: minute, runId } });
  }
}
