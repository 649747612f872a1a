import { conversationOf, isChatMemory } from '../../actions/chat/history.ts';
import type { Message } from '../../agent/transcript.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { ChatMessage } from '../schemas/agent.ts';

/** The conversation of an agent DAG's model, or of a chat step with what it inherited. */
export async function messageViews(state: RunState, node: StepNode): Promise<ChatMessage[]> {
  if (node.step.body.kind === 'director') return state.agent?.messages.map(messageView) ?? [];
  const memory = node.pass.result?.memory;
  if (!isChatMemory(memory)) return [];
  const messages = (await conversationOf([memory], async () => state.memories)).map(messageView);
  return memory.system ? [{ role: 'system', content: memory.system }, ...messages] : messages;
}

function messageView(message: Message): ChatMessage {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', content: message.text, toolCallId: message.callId };
  const { text, calls, provider, model, usage } = message;
  return {
    role: 'assistant',
    content: text,
    toolCalls:
      calls.length > 0 ? calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })) : undefined,
    metadata: model === undefined ? undefined : { provider, model, ...usage },
  };
}
