import { timeText } from '../values/time.ts';
import { resumeTime } from './agent-waits.ts';
import type { DeadlineFact, Timed } from './events.ts';
import { openRound, type StepNode } from './node.ts';
import { autoRetryTime } from './retry.ts';
import { nodeOf, type RunState } from './state.ts';
import { isFinished } from './status.ts';
import { settle, widenSelection } from './transitions.ts';

const NEVER = Number.POSITIVE_INFINITY;

/** When a scheduler must next look at a run that no process drives: for a reminder, an expiry, a retry or a usage limit. */
export function dueAt(state: RunState): number | undefined {
  if (state.status === 'running') return undefined;
  // A child is woken by its parent.
  const resumesAt = state.origin.parent ? undefined : resumeTime(state);
  const at = Math.min(nextDeadline(state), autoRetryTime(state) ?? NEVER, resumesAt ?? NEVER);
  return at === NEVER ? undefined : at;
}

/** The earliest reminder or expiry of the run's open tasks. */
export function nextDeadline(state: RunState): number {
  let earliest = NEVER;
  for (const node of nodesWithDeadlines(state))
    earliest = Math.min(earliest, expiryTime(node) ?? NEVER, reminderTime(node));
  return earliest;
}

export function passedDeadlines(state: RunState, now: number): DeadlineFact[] {
  const facts: DeadlineFact[] = [];
  for (const node of nodesWithDeadlines(state)) {
    if (now >= (expiryTime(node) ?? NEVER)) facts.push({ type: 'round.expired', node: node.id });
    else if (now >= reminderTime(node)) facts.push({ type: 'round.reminded', node: node.id });
  }
  return facts;
}

/** Whether the node's open round is past its expiry, which the journal has not recorded yet. */
export function hasExpired(state: RunState, { id }: StepNode, now: number): boolean {
  return passedDeadlines(state, now).some(({ type, node }) => type === 'round.expired' && node === id);
}

/** When the node's open round expires. Each new round gets the full time again. */
export function expiryTime(node: StepNode): number | undefined {
  const { body } = node.step;
  const round = openRound(node);
  return round && body.kind === 'task' && body.expiresAfterMs ? round.openedAt + body.expiresAfterMs : undefined;
}

export function applyDeadline(state: RunState, event: Timed<DeadlineFact>): void {
  const node = nodeOf(state, event.node);
  const round = openRound(node);
  if (!round) throw new Error(`step "${node.id}" met a deadline with no round open`);
  if (event.type === 'round.reminded') {
    round.remindedAt = event.at;
    return;
  }
  round.expiredAt = expiryTime(node) ?? event.at;
  // Never tolerated, whatever `continue_on` says: the steps that the task guards would run as if it had been approved.
  settle(
    state,
    node,
    { status: 'failed', error: `expired at ${timeText(round.expiredAt)} with no decision` },
    event.at,
  );
  widenSelection(state);
}

function nodesWithDeadlines(state: RunState): Iterable<StepNode> {
  return state.halt || isFinished(state.status) ? [] : state.waiting;
}

/** Reminders fall at fixed intervals from the round's opening. Several missed ones are sent as one. */
function reminderTime(node: StepNode): number {
  const { body } = node.step;
  const round = openRound(node);
  if (!round || body.kind !== 'task' || !body.remindEveryMs) return NEVER;
  const { openedAt, remindedAt = openedAt } = round;
  return openedAt + (Math.floor((remindedAt - openedAt) / body.remindEveryMs) + 1) * body.remindEveryMs;
}
