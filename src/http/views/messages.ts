import { readConversation } from '../../engine/requests/conversations.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { ChatMessage } from '../schemas/agent.ts';

/** An agent DAG's system prompt is made anew for each turn, so it is no message of the transcript. */
export async function messageViews(state: RunState, node: StepNode): Promise<ChatMessage[]> {
  const messages = (await readConversation(state, node))?.messages ?? [];
  return node.step.body.kind === 'director' ? messages.slice(1) : messages;
}
