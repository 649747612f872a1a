import { timeText } from '../../values/time.ts';
import { type Arrival, agentAttempt, arrivalAt, type Message } from '../messages.ts';
import type { Round, StepNode } from '../node.ts';
import type { RunState } from '../state.ts';
import { isSettled } from '../status.ts';

/** Something that a person told a coding agent. */
export interface MessageView {
  readonly step: string;
  readonly text: string;
  readonly by: string;
  readonly at: string;
  /** How it reached the agent. `child`: the agent is in a child run, which says how. Absent until it has. */
  readonly delivered?: Arrival | 'child';
}

export function messagesTo({ messages }: RunState, { id }: StepNode): MessageView[] | undefined {
  const own = messages?.filter(({ node }) => node === id);
  return own?.length ? own.map(viewMessage) : undefined;
}

/** What was told between the task's previous round and this one. */
export function messagesBefore(state: RunState, task: StepNode, round: Pick<Round, 'operation'>): MessageView[] {
  const since = task.rounds.findLast(({ operation }) => operation < round.operation)?.operation ?? 0;
  return (state.messages ?? [])
    .filter(({ afterOperation }) => afterOperation >= since && afterOperation < round.operation)
    .map(viewMessage);
}

function viewMessage({ node, childStep, text, actor, at, delivery }: Message): MessageView {
  const step = childStep ? `${node}/${childStep}` : node;
  return { step, text, by: actor.name, at: timeText(at), delivered: childStep ? 'child' : delivery?.via };
}

/** One sentence on how a message that is told now will arrive. */
export function describeArrival(state: RunState, node: StepNode): string {
  const arrival = arrivalAt(state, node);
  if (arrival === 'turn') return 'It goes into the running turn: the agent reads it before its next step.';
  if (arrival === 'resume') return 'The agent is interrupted, and resumes its conversation with it.';
  const attempt = agentAttempt(state, node);
  if (attempt && !attempt.inboxes) return 'It goes into the prompt of the attempt that is starting.';
  if (node.attempts.length === 0) return "It goes into the prompt of the step's first attempt.";
  const reason = isSettled(node.status)
    ? 'The step has ended'
    : attempt && !attempt.meteredLaunches
      ? 'This agent takes no message while it works'
      : 'The agent is not working now';
  return `${reason}, so it goes into the prompt of the next attempt, if there is one.`;
}
