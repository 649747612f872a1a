import { viewAgent } from '../../run/agent-view.ts';
import type { RunState } from '../../run/state.ts';
import { timeText } from '../../values/time-text.ts';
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
