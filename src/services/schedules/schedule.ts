import type { SlotRecord } from '../../run/schedule/watermarks.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { WorkflowName } from '../../runtime/definition/directory.ts';
import type { Host } from '../../runtime/host/host.ts';
import { type Schedule, scheduleOf } from '../../workflow/schedule/schedule.ts';
import { nextStart } from '../../workflow/schedule/slots.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Workflow } from '../../workflow/workflow.ts';

export interface ScheduledWorkflow extends WorkflowName {
  readonly schedule: Schedule;
}

const KEEP_SLOTS_MS = 90 * DAY;

let systemZone: string | undefined;
/** Cached, because sorting a list by next run computes it for every workflow on each request. */
const nextRuns = new WeakMap<Workflow, { readonly from: number; readonly at?: number }>();

/** The workflow's schedule under these settings. Catch-up needs queues. */
export function scheduleFor(workflow: Workflow, { settings }: Host): Schedule {
  // Node has no name for the zone when `TZ` holds something that it does not know, and then keeps UTC.
  systemZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone?.replace('Etc/Unknown', 'UTC') || 'UTC';
  const schedule = scheduleOf(workflow, settings.timeZone ?? systemZone);
  return settings.queuesEnabled ? schedule : { ...schedule, catchUpMs: 0 };
}

/** When the schedule next starts a run, unless the workflow is suspended. */
export function nextRunOf(workflow: Workflow | undefined, host: Host): number | undefined {
  if (!workflow?.sections.schedule) return undefined;
  const now = Date.now();
  const known = nextRuns.get(workflow);
  if (known && known.from <= now && now < (known.at ?? Number.POSITIVE_INFINITY)) return known.at;
  const at = nextStart(scheduleFor(workflow, host), now);
  nextRuns.set(workflow, { from: now, at });
  return at;
}

/** What became of the latest slots of a workflow file's schedule. */
export function slotHistoryOf({ store }: Engine, fileName: string): Promise<SlotRecord[]> {
  return store.schedules.slots(fileName);
}

/** The last minute in which any scheduler was up. */
export function watchedThrough({ store }: Engine): Promise<number | undefined> {
  return store.schedules.watchedThrough();
}

/** Records that a scheduler is up in this minute. Its first call of each day also drops old slot history. */
export async function markWatched({ store }: Engine, minute: number, previous: number): Promise<void> {
  await store.schedules.setWatchedThrough(minute);
  const isNewDay = Math.floor(minute / DAY) !== Math.floor(previous / DAY);
  if (isNewDay) await store.schedules.forgetSlotsBefore(minute - KEEP_SLOTS_MS);
}
