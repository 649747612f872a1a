import type { AttemptRecord, StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { viewAgent } from '../../run/views/agent-view.ts';
import { readConversation } from '../../services/runs/conversations.ts';
import { timeText } from '../../values/time.ts';
import type { ChatMessage } from '../schemas/agent.ts';
import type { RunDetails } from '../schemas/runs.ts';

export function agentView(state: RunState, isInterrupted: boolean): Pick<RunDetails, 'agentTasks' | 'agentEvents'> {
  if (!state.agent) return {};
  const { goals, timeline } = viewAgent(state, state.agent, isInterrupted);
  const time = (text?: string): string | undefined => text && timeText(Date.parse(text));
  return {
    agentTasks: [...goals],
    agentEvents: timeline.map((entry) => ({
      ...entry,
      startedAt: time(entry.startedAt),
      finishedAt: time(entry.finishedAt),
    })),
  };
}

/** An agent DAG's system prompt is made anew for each turn, so it is no message of the transcript. */
export async function messageViews(state: RunState, node: StepNode, attempt?: AttemptRecord): Promise<ChatMessage[]> {
  const messages = (await readConversation(state, node, attempt))?.messages ?? [];
  return node.step.body.kind === 'director' ? messages.slice(1) : messages;
}
