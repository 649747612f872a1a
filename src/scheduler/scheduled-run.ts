import { pinDefinition } from '../engine/definition/pin.ts';
import type { Engine } from '../engine/engine.ts';
import { hashOf } from '../engine/ids.ts';
import type { Journal } from '../engine/journal/journal.ts';
import { queuedRun } from '../engine/requests/enqueue.ts';
import type { Launch } from '../run/slots/draft.ts';
import { timeText } from '../values/time-text.ts';
import { paramsFromValue } from '../workflow/params/supplied.ts';
import { nextStart, previousStart } from '../workflow/schedule/slots.ts';
import type { ScheduledWorkflow } from './scheduled-workflows.ts';

/** The run for a slot, queued but not yet committed. */
export function scheduledRun(engine: Engine, workflow: ScheduledWorkflow, launch: Launch): Promise<Journal> {
  const { schedule, path, name } = workflow;
  const { at, zone, params, isCatchUp } = launch;
  return queuedRun(engine, {
    located: pinDefinition(path, engine.host),
    id: fixedRunId(name, launch),
    params: params && paramsFromValue(params),
    trigger: isCatchUp ? 'catchup' : 'scheduler',
    scheduledAt: at,
    slot: { previous: previousStart(schedule, at), next: nextStart(schedule, at), zone },
  });
}

/** Catch-up and one-off runs have ids that say which slot they are for. */
export function fixedRunId(name: string, { kind, isCatchUp, at }: Launch): string | undefined {
  if (kind === 'start' && !isCatchUp) return undefined;
  const stamp = timeText(at).replace(/[-:Z]/g, '');
  const label = name.replaceAll('.', '_').slice(0, 31);
  return [isCatchUp ? 'catchup' : 'oneoff', label, hashOf(name).slice(0, 8), stamp].join('-');
}
