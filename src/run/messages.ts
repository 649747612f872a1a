import { isCodingAgent } from '../workflow/step.ts';
import type { Actor, Timed } from './events.ts';
import type { StepNode } from './node.ts';
import type { Operation, RunState } from './state.ts';

// What people tell a step's coding agent. A message is pending from `message.told` until a launch of that step's agent
// takes it: in its prompt, at `inbox.opened`, or while it works, at `messages.taken`.

/** `turn`: into the running turn. `resume`: the agent is interrupted and goes on. `prompt`: when it next starts. */
export const arrivals = ['turn', 'resume', 'prompt'] as const;
export type Arrival = (typeof arrivals)[number];

export interface Message {
  /** From 1. */
  readonly id: number;
  readonly node: string;
  readonly text: string;
  readonly actor: Actor;
  readonly at: number;
  /** The last operation that had opened by then. */
  readonly afterOperation: number;
  /** The agent is this step of a child run, whose own journal has the delivery. `node` called that run. */
  readonly childStep?: string;
  delivery?: { readonly operation: number; readonly launch: number; readonly via: Arrival };
}

/** How one launch of a coding agent gets messages. */
export interface OpenInbox {
  readonly launch: number;
  /** Absent if it takes none while it works. */
  readonly takes?: Exclude<Arrival, 'prompt'>;
  /** It was launched only to give it messages that the launch before it had not taken. */
  readonly isFollowUp?: boolean;
}

export type MessageFact =
  | ({ readonly type: 'message.told' } & Pick<Message, 'node' | 'text' | 'actor' | 'childStep'>)
  /** The launch is about to be made, with every pending message in its prompt. */
  | ({ readonly type: 'inbox.opened'; readonly operation: number } & OpenInbox)
  | {
      readonly type: 'messages.taken';
      readonly operation: number;
      readonly launch: number;
      readonly ids: readonly number[];
    }
  /** The launch ended before its agent read the prompt, so its messages are pending again. */
  | { readonly type: 'messages.returned'; readonly operation: number; readonly launch: number };

export function applyMessage(state: RunState, event: Timed<MessageFact>): void {
  if (event.type === 'message.told') {
    const { node, text, actor, at, childStep } = event;
    state.messages ??= [];
    const id = state.messages.length + 1;
    state.messages.push({ id, node, text, actor, at, afterOperation: state.operationCount, childStep });
    return;
  }
  const { operation: number, launch } = event;
  const operation = state.operations.get(number);
  if (!operation?.node) return;
  const deliver = (messages: readonly Message[], via: Arrival): void => {
    for (const message of messages) message.delivery = { operation: number, launch, via };
  };
  const pending = pendingMessages(state, operation.node.id);
  if (event.type === 'inbox.opened') {
    const { takes, isFollowUp } = event;
    operation.inboxes = [...(operation.inboxes ?? []), { launch, takes, isFollowUp }];
    // A cancelled attempt launches nothing more.
    if (!operation.cancelled) deliver(pending, isFollowUp ? 'resume' : 'prompt');
  } else if (event.type === 'messages.taken') {
    const taken = pending.filter(({ id }) => event.ids.includes(id));
    deliver(taken, inboxOf(operation, launch)?.takes ?? 'turn');
  } else {
    for (const message of messagesOfLaunch(state, number, launch)) message.delivery = undefined;
  }
}

export function pendingMessages({ messages = [] }: RunState, node: string): Message[] {
  return messages.filter((message) => message.node === node && !message.delivery && !message.childStep);
}

export function messagesOfLaunch({ messages = [] }: RunState, operation: number, launch: number): Message[] {
  return messages.filter(({ delivery }) => delivery?.operation === operation && delivery.launch === launch);
}

/** The messages that the step's agent has had, from this operation on. */
export function deliveredMessages({ messages = [] }: RunState, node: string, since = 0): Message[] {
  return messages.filter((message) => message.node === node && message.delivery && message.delivery.operation >= since);
}

/** As an agent reads it. The sender comes first, so that no CLI takes a message that begins with `/` for a command. */
export function messageText({ actor, text }: Message): string {
  return `Message from ${actor.name}, who is supervising this task:\n${text}`;
}

export function inboxOf(operation: Operation | undefined, launch: number): OpenInbox | undefined {
  return operation?.inboxes?.find((inbox) => inbox.launch === launch);
}

/** The open attempt of a coding agent's step. */
export function agentAttempt({ operations }: RunState, node: StepNode): Operation | undefined {
  if (!isCodingAgent(node.step)) return undefined;
  return [...operations.values()].find((each) => each.kind === 'attempt' && each.node === node && !each.cancelled);
}

/** How a message would reach the step's agent if it were told now. A launch whose usage is recorded has ended. */
export function arrivalAt(state: RunState, node: StepNode): Arrival {
  const { inboxes, meteredLaunches = 0 } = agentAttempt(state, node) ?? {};
  const inbox = inboxes?.at(-1);
  return (inbox && inbox.launch > meteredLaunches && inbox.takes) || 'prompt';
}
