import { MINUTE } from '../../workflow/schedule/wall-clock.ts';
import { KEPT_SLOTS, MISSED, type PlanDraft, SUSPENDED } from './draft.ts';

const LONGEST_BACKLOG = 1000;

/** Puts each start slot that was missed in the backlog, or on record as skipped. */
export function collectMissed(draft: PlanDraft): void {
  const { schedule, marks, minute, inputs } = draft;
  const { catchUpMs, once } = schedule;
  const most = catchUpMs > 0 ? LONGEST_BACKLOG : KEPT_SLOTS;
  const missed = draft.starts.between(marks.through, minute, most).filter((at) => !once.some((each) => each.at === at));
  // A backlog may outlast `catchup_window` while a scheduler works through it, but not while none is running.
  const wasWatched = (inputs.watchedThrough ?? 0) >= minute - MINUTE;
  const owed = [...marks.backlog, ...missed];
  const backlog = owed.filter((at, index) => {
    const isRecent = at >= inputs.now - catchUpMs || (wasWatched && index < marks.backlog.length);
    if (draft.isSuspendedAt(at)) draft.skip('start', at, SUSPENDED);
    else if (catchUpMs === 0) draft.skip('start', at, MISSED);
    else if (!isRecent) draft.skip('start', at, `${MISSED}, and the slot is older than catchup_window`);
    else if (owed.length - index > LONGEST_BACKLOG) draft.skip('start', at, `${LONGEST_BACKLOG} newer slots were owed`);
    else return true;
    return false;
  });
  draft.mark({ backlog });
}

/** Deals with the head of the backlog, as `overlap_policy` says. It is called once a minute. */
export function catchUp(draft: PlanDraft): void {
  const { overlap } = draft.schedule;
  if (overlap === 'latest') {
    const { backlog } = draft.marks;
    for (const at of backlog.slice(0, -1)) draft.skip('start', at, 'overlap_policy keeps only the latest missed slot');
    draft.mark({ backlog: backlog.slice(-1) });
  }
  const [at, ...rest] = draft.marks.backlog;
  const entry = at === undefined ? undefined : draft.starts.entryAt(at);
  const { busy } = draft;
  if (at === undefined || !entry || draft.inputs.obstacle || (busy && overlap !== 'skip')) return;
  if (busy) draft.skip('start', at, `${busy} when the slot was to be caught up`);
  else draft.launch = { kind: 'start', at, isCatchUp: true, zone: entry.zone, params: entry.params };
  draft.mark({ backlog: rest });
}
