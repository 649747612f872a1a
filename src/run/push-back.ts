import type { EventOf } from './events.ts';
import type { PushBackEntry } from './feedback.ts';
import { ancestorsOf, withDescendants } from './graph.ts';
import { iterationOf, type StepNode } from './node.ts';
import { reconsider, reset } from './reset.ts';
import type { RunState } from './state.ts';

/** Sends work back: resets the target and everything after it, and leaves the feedback on each of those steps. */
export function pushBack(state: RunState, task: StepNode, event: EventOf<'task.pushed-back'>): void {
  const target = task.graph.nodes.get(event.target) ?? task;
  const members = withDescendants([target]);
  const iteration = 1 + [...members].reduce((highest, member) => Math.max(highest, iterationOf(member)), 0);
  const latest: PushBackEntry = { iteration, by: event.actor.name, at: event.at, inputs: event.input };
  const history = [...(task.stamp?.history ?? []), latest];
  const earlier = [...task.pushBacks];
  const before = ancestorsOf(task).add(task);
  const isReviewed = reviewedBy(task, before);

  for (const member of members) {
    const { logs, result } = member.pass;
    if (logs && member.attempts.at(-1)?.logs === logs) member.previous = { logs, memory: result?.memory };
    const shown = entryFilter(task, member);
    member.stamp = { latest: shown(latest), history: history.map(shown) };
    member.generation += 1;
    // Even in a run of a few steps, the work that was sent back has to be done.
    if (before.has(member)) member.isLeftOut = undefined;
    if (isReviewed(member)) member.feedback = { latest: shown(latest), earlier: earlier.map(shown) };
  }
  task.pushBacks.push(latest);
  reset(state, members);
  reconsider(state, members);
}

/**
 * Feedback belongs in the prompts of the work that the task reviews, and of side branches that are being redone. To a
 * step after the task it would be an instruction meant for another.
 */
function reviewedBy(task: StepNode, before: ReadonlySet<StepNode>): (member: StepNode) => boolean {
  const after = withDescendants(task.dependents);
  return (member) => before.has(member) || (!after.has(member) && member.previous !== undefined);
}

/** A step with an approval of its own sees only its own inputs of another approval's feedback. */
function entryFilter(task: StepNode, member: StepNode): (entry: PushBackEntry) => PushBackEntry {
  const names = member.step.approval?.input ?? [];
  if (!task.step.approval || names.length === 0) return (entry) => entry;
  return (entry) => ({
    ...entry,
    inputs: Object.fromEntries(Object.entries(entry.inputs).filter(([name]) => names.includes(name))),
  });
}
