import { isResting, resumeTime } from '../../run/agent-waits.ts';
import type { RunEvent } from '../../run/events.ts';
import { placementOf, routeOf } from '../../run/placement.ts';
import type { RunState } from '../../run/state.ts';
import { wakesToStop } from '../../run/waits.ts';
import { NO_QUEUE } from '../../store/dispatches.ts';
import type { RunChange } from '../../store/store.ts';

/**
 * What a commit of these events does to the run's dispatch row, which asks for a worker: a new row, `null` to delete
 * it, or `undefined` to leave it as it is. The events have already been applied to the state.
 */
export function dispatchFor(state: RunState, events: readonly RunEvent[]): RunChange['dispatch'] {
  const isDrivenByParent = state.origin.parent && !state.inheritance;
  if (!state.selector || isDrivenByParent) return undefined;
  const { status, origin, position, skipsLimit, parked, queuedAt = state.createdAt } = state;
  const has = (...types: RunEvent['type'][]): boolean => events.some(({ type }) => types.includes(type));
  // A child that waits for a usage limit is woken by its parent.
  const resumesAt = origin.parent ? undefined : resumeTime(state);
  const needsNoWorker = isResting(state) || (status !== 'queued' && status !== 'running');
  if (needsNoWorker && resumesAt === undefined) return has('run.ended') ? null : undefined;
  const isParking = parked?.position === position;
  if (isParking && parked.until === undefined) return null;
  // The first commit after `run.parked` wakes the run. A later one that stops it must not wait behind that for a slot.
  const isWaking = parked && (parked.position === position - events.length || wakesToStop(state));
  // A move that only concerns its children leaves a run with the worker that is driving it.
  const isMoved = has('run.moved') && (status === 'queued' || !state.attempt?.filesystem);
  if (!isParking && !isWaking && !isMoved && !has('run.queued', 'run.handed-over', 'run.ended')) return undefined;
  return {
    key: origin.key,
    job: `${origin.key}_${position}`,
    route: routeOf(placementOf(state) ?? {}, wakesToStop(state)),
    queue: skipsLimit || status === 'running' ? NO_QUEUE : (origin.queueKey ?? origin.queue),
    queuedAt: resumesAt ?? queuedAt,
    dueAt: isParking ? parked.until : resumesAt,
  };
}
