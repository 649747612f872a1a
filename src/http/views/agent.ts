import type { TimelineEntry } from '../../agent/state.ts';
import type { RunState } from '../../run/state.ts';
import type { AgentEvent } from '../schemas/agent.ts';
import type { RunDetails } from '../schemas/runs.ts';
import { timeView } from './time.ts';

export function agentView(state: RunState): Pick<RunDetails, 'agentTasks' | 'agentEvents'> {
  const { agent } = state;
  if (!agent) return {};
  return {
    agentTasks: [...agent.goals.values()].map(({ name, description, status, reason }) => ({
      name,
      description,
      status,
      reason,
    })),
    agentEvents: agent.timeline.map((entry) => eventView(state, entry)),
  };
}

function eventView({ steps }: RunState, entry: TimelineEntry): AgentEvent {
  const { turn, kind, name, attempt, reason, child } = entry;
  const isUnderway = entry.status === undefined && (kind === 'action' || kind === 'ask_user');
  return {
    turn,
    kind,
    toolCallId: entry.callId,
    name,
    status: isUnderway ? steps.nodes.get(name ?? '')?.status : entry.status,
    attempt,
    reason,
    startedAt: timeView(entry.startedAt) || undefined,
    finishedAt: timeView(entry.finishedAt) || undefined,
    childDagRunId: child?.id,
    childDagName: child?.name,
  };
}
