import { type Schedule, scheduleOf } from '../../workflow/schedule/schedule.ts';
import { nextStart } from '../../workflow/schedule/slots.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Host } from '../engine.ts';

let systemZone: string | undefined;
/** A list of workflows that is sorted by their next runs asks for every one, each time. */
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
