import { NEVER } from '../../workflow/schedule/recurrence.ts';
import type { Schedule } from '../../workflow/schedule/schedule.ts';
import { Slots } from '../../workflow/schedule/slots.ts';
import { MINUTE, minuteOf } from '../../workflow/schedule/wall-clock.ts';
import { catchUp, collectMissed } from './catch-up.ts';
import { Draft, KEPT_SLOTS, type Launch, MISSED, SUSPENDED } from './draft.ts';
import { type Marks, marksFor, type Situation, type SlotRecord } from './marks.ts';
import { armOneOffs, fireOneOff } from './one-offs.ts';

/** What to commit, all or nothing. */
export interface Plan {
  readonly marks: Marks;
  /** Of every slot that is dealt with, but for that of the launch, whose run has no id yet. */
  readonly records: readonly SlotRecord[];
  readonly launch?: Launch;
  /** The ids of the runs to stop. */
  readonly stops: readonly string[];
  /** False when there is nothing to commit. */
  readonly isNews: boolean;
  /** When there may next be something to do. */
  readonly wakeAt: number;
}

/** Decides every slot that has come and has not been decided. At most one run starts in a minute. */
export function planSlots(schedule: Schedule, stored: Marks | undefined, situation: Situation): Plan {
  const draft = new Draft(schedule, marksFor(schedule, stored, situation), situation);
  const [stops, restarts] = [new Slots(schedule.stop), new Slots(schedule.restart)];
  armOneOffs(draft);
  const isNewMinute = draft.minute > draft.marks.through;
  if (isNewMinute) {
    collectMissed(draft);
    halt(draft, 'stop', stops);
    halt(draft, 'restart', restarts);
    fireOneOff(draft);
    catchUp(draft);
    startLive(draft);
  }
  const { records, launch, minute } = draft;
  // A minute in which nothing happened is not worth a write.
  const isNews = records.length > 0 || launch !== undefined || JSON.stringify(draft.marks) !== JSON.stringify(stored);
  const marks = isNewMinute ? { ...draft.marks, through: minute } : draft.marks;
  const slots = [draft.starts, stops, restarts].map((each) => each.after(marks.through));
  const owed = Math.min(NEVER, ...slots, ...marks.armed, ...marks.backlog);
  return { marks, records, launch, stops: [...draft.stops], isNews, wakeAt: Math.max(owed, minute + MINUTE) };
}

function startLive(draft: Draft): void {
  const { minute: at, situation } = draft;
  const entry = draft.starts.entryAt(at);
  if (!entry || draft.schedule.once.some((each) => each.at === at)) return;
  const reason = draft.isSuspendedAt(at) ? SUSPENDED : (draft.busy ?? needless(draft) ?? situation.obstacle);
  if (reason) draft.skip('start', at, reason);
  else draft.launch = { kind: 'start', at, isCatchUp: false, zone: entry.zone, params: entry.params };
}

function needless({ schedule, situation: { latest }, marks, minute, starts }: Draft): string | undefined {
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
function halt(draft: Draft, kind: 'stop' | 'restart', slots: Slots): void {
  const { minute, marks, situation } = draft;
  for (const at of slots.between(marks.through, minute, KEPT_SLOTS)) {
    draft.skip(kind, at, draft.isSuspendedAt(at) ? SUSPENDED : MISSED);
  }
  if (!slots.entryAt(minute)) return;
  const running = situation.live.filter(({ id, status }) => status === 'running' && !draft.stops.has(id));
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
