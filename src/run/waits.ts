import type { Fact } from './events.ts';
import type { Operation, RunState } from './state.ts';

// What a step can wait for, and how the journal says so:
//
// - a person: `round.opened`, or `step.suspended` if the round is inside the step
// - a time: `step.paused` between two attempts, or `wait.started` during one
// - a coding agent's usage limit or login: `outage.began` (see agent-waits.ts)
// - a child: `child.started`
// - other steps: `loop.opened` and `step.chosen`
//
// A run that waits only for people and usage limits ends its attempt, as `waiting` or `queued`. One with other waits is
// still running, but a worker may park it: the attempts stay open, and whoever claims the run next performs them again
// up to their waits.

/** A shorter wait is not worth loading the run again for. */
const SHORTEST_PARKING_MS = 3000;

/** Ends the attempts' waits whose time has come. */
export function endedWaits({ operations }: RunState, now: number): Fact[] {
  const facts: Fact[] = [];
  for (const { number, wait } of operations.values())
    if (wait && !wait.isOver && wait.until <= now) facts.push({ type: 'wait.ended', operation: number });
  return facts;
}

export function nextWaitEnd({ operations }: RunState): number {
  let earliest = Number.POSITIVE_INFINITY;
  for (const { wait } of operations.values()) if (wait && !wait.isOver) earliest = Math.min(earliest, wait.until);
  return earliest;
}

/**
 * The fact that parks a run whose open operations are all waiting, if that is safe and worth it. `wakeTime` is when
 * `next` will return a fact again.
 */
export function parking(state: RunState, wakeTime: number, now: number): Fact | undefined {
  const operations = [...state.operations.values()];
  if (state.status !== 'running' || !operations.every(canBePerformedAgain)) return undefined;
  const until = Math.min(wakeTime, firstTimeout(state));
  if (until - now < SHORTEST_PARKING_MS) return undefined;
  return { type: 'run.parked', until: Number.isFinite(until) ? Math.ceil(until) : undefined };
}

/** Whether a parked run will stop its work when it wakes. That work may be what fills the slots that it would wait for. */
export function wakesToStop(state: RunState): boolean {
  const { parked, position, halt, discardedOperations } = state;
  if (!parked) return false;
  const wakesByTimeout = parked.position === position && firstTimeout(state) <= (parked.until ?? 0);
  return halt !== undefined || discardedOperations > 0 || wakesByTimeout;
}

function firstTimeout(state: RunState): number {
  return [...state.operations.values()].reduce((first, each) => Math.min(first, stepTimeout(each)), runTimeout(state));
}

export function runTimeout({ workflow, attempt, halt, spentMs }: RunState): number {
  if (!attempt || attempt.conclusion || halt || workflow.timeoutSec === 0) return Number.POSITIVE_INFINITY;
  return attempt.startedAt + workflow.timeoutSec * 1000 - spentMs;
}

/** Whether the operation can be replayed after parking. A chat cannot: its conversation is only in memory. */
function canBePerformedAgain({ node, wait }: Operation): boolean {
  return wait !== undefined || ['child', 'foreach', 'director'].includes(node?.step.body.kind ?? '');
}

function stepTimeout({ node, startedAt, childrenTimedOut, cancelled }: Operation): number {
  const isEnding = cancelled || childrenTimedOut || node?.pass.loop?.stopped;
  return node?.step.timeoutSec && !isEnding ? startedAt + node.step.timeoutSec * 1000 : Number.POSITIVE_INFINITY;
}
