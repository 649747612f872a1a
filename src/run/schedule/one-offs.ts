import { type PlanDraft, SUSPENDED } from './draft.ts';

/** An entry that a scheduler first reads in the pass for its own minute is in time. */
const GRACE_MS = 5000;

/** Brings the marks into line with the file's one-off entries. Each is known by its time alone. */
export function armOneOffs(draft: PlanDraft): void {
  const { now, watchedThrough } = draft.inputs;
  // A store's first scheduler runs nothing from before it started.
  const earliest = watchedThrough === undefined ? now : now - GRACE_MS;
  const armed: number[] = [];
  const spent: number[] = [];
  for (const at of new Set(draft.schedule.once.map((entry) => entry.at))) {
    const isSpent = draft.marks.spent.includes(at);
    const isInTime = draft.marks.armed.includes(at) || at >= earliest;
    if (!isSpent && !isInTime) draft.skip('once', at, 'it was already past when a scheduler first saw it');
    (isInTime && !isSpent ? armed : spent).push(at);
  }
  draft.mark({ armed, spent });
}

/** Starts the oldest one-off entry that is due. An entry that has to wait stays armed. */
export function fireOneOff(draft: PlanDraft): void {
  const { schedule, inputs } = draft;
  for (const at of draft.marks.armed.filter((each) => each <= draft.minute).sort((a, b) => a - b)) {
    if (draft.isSuspendedAt(at)) {
      draft.skip('once', at, SUSPENDED);
    } else if (draft.busy || inputs.obstacle) {
      return;
    } else {
      const params = schedule.once.find((entry) => entry.at === at)?.params;
      draft.launch = { kind: 'once', at, isCatchUp: false, zone: schedule.zone, params };
    }
    draft.mark({ armed: draft.marks.armed.filter((each) => each !== at), spent: [...draft.marks.spent, at] });
  }
}
