import { conversationIn, conversationOf, ownMessages } from '../../actions/chat/history.ts';
import { systemPrompt } from '../../director/system-prompt.ts';
import { addUsage, type Message, type Usage } from '../../director/transcript.ts';
import type { AttemptRecord, StepNode } from '../../run/node.ts';
import { DIRECTOR, type RunState } from '../../run/state.ts';

export interface MessageView {
  readonly role: 'system' | Message['role'];
  readonly content: string;
  readonly toolCallId?: string;
  readonly toolCalls?: { readonly id: string; readonly name: string; readonly arguments: string }[];
  /** On each message that a model wrote. */
  readonly metadata?: { readonly provider?: string; readonly model?: string } & Partial<Usage>;
}

export interface Conversation {
  readonly step: string;
  readonly messages: MessageView[];
  /** Of the step's own requests, and not of the messages that it inherited. */
  readonly usage: Usage;
}

export function hasConversation({ memory }: AttemptRecord): boolean {
  return conversationIn(memory) !== undefined;
}

/**
 * What a step and a model have said to each other: an agent DAG's director, or a chat step in its latest attempt or in
 * the given one. It masks nothing, so it is for a state that was read from the store.
 */
export async function readConversation(
  state: RunState,
  node: StepNode,
  attempt?: AttemptRecord,
): Promise<Conversation | undefined> {
  const { agent } = state;
  if (agent && node.id === DIRECTOR) {
    return { step: node.id, messages: viewMessages(systemPrompt(agent), agent.messages), usage: agent.usage };
  }
  const memory = conversationIn((attempt ?? node.pass.result)?.memory);
  if (!memory) return undefined;
  const messages = await conversationOf([memory], async () => state.memories);
  const usage = ownMessages(memory, state.memories).reduce(
    (sum, message) => addUsage(sum, message.role === 'assistant' ? message.usage : undefined),
    addUsage(undefined, undefined),
  );
  return { step: node.id, messages: viewMessages(memory.system, messages), usage };
}

function viewMessages(system: string | undefined, messages: readonly Message[]): MessageView[] {
  const opening: MessageView[] = system ? [{ role: 'system', content: system }] : [];
  return [...opening, ...messages.map(viewMessage)];
}

function viewMessage(message: Message): MessageView {
  const said = { role: message.role, content: message.text };
  if (message.role === 'user') return said;
  if (message.role === 'tool') return { ...said, toolCallId: message.callId };
  const { calls, provider, model, usage } = message;
  const toolCalls = calls.map(({ id, name, arguments: text }) => ({ id, name, arguments: text }));
  return {
    ...said,
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(model !== undefined && { metadata: { provider, model, ...usage } }),
  };
}
