import { Refusal } from '../values/failure.ts';
import type { Workflow } from '../workflow/workflow.ts';
import { apply, fold } from './apply.ts';
import type { RunEvent } from './events.ts';
import { openRound } from './node.ts';
import type { RunState } from './state.ts';

/** What a fork has not spent, and conversations that it cannot continue, since they belong to another directory. */
const NOT_INHERITED: readonly RunEvent['type'][] = ['usage.recorded', 'child.spent'];

/**
 * The events that a fork inherits, after `run.created`: those up to the first moment at which this round was open and
 * nothing else was under way.
 */
export function eventsToFork(workflow: Workflow, events: readonly RunEvent[], step: string, round: number): RunEvent[] {
  const state = fold(workflow, events.slice(0, 1));
  const inherited: RunEvent[] = [];
  for (const event of events.slice(1)) {
    apply(state, event);
    // A fork is a trace of its own.
    if (event.type === 'run.claimed') inherited.push({ ...event, trace: undefined });
    else if (!NOT_INHERITED.includes(event.type)) inherited.push(event);
    const node = state.nodes.get(step);
    if (node && openRound(node)?.number === round && isIdle(state)) return inherited;
  }
  throw new Refusal('conflict', `round ${round} cannot be forked: other steps were at work for as long as it was open`);
}

/** A child that waits belongs to the first run, so a fork could not go on with it. */
function isIdle({ operations, ready, due, paused, children, halt }: RunState): boolean {
  return !halt && operations.size + ready.size + due.size + paused.size + children.open.size === 0;
}
