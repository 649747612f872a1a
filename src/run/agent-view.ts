import type { AgentState, GoalStatus, TimelineEntry } from '../agent/state.ts';
import type { Usage } from '../agent/transcript.ts';
import { nodeOf, type RunState } from './state.ts';

export interface GoalView {
  readonly name: string;
  readonly description: string;
  readonly status: GoalStatus;
  readonly reason?: string;
}

export interface TimelineView extends Pick<TimelineEntry, 'turn' | 'kind' | 'name' | 'status' | 'attempt' | 'reason'> {
  readonly toolCallId?: string;
  readonly startedAt?: string;
  readonly finishedAt?: string;
  readonly childDagRunId?: string;
  readonly childDagName?: string;
}

export interface AgentView {
  readonly goals: readonly GoalView[];
  readonly timeline: readonly TimelineView[];
  readonly turns: number;
  /** Of the director's own requests. */
  readonly usage: Usage;
  readonly isAging: boolean;
}

export function viewAgent(state: RunState, agent: AgentState): AgentView {
  const underway = new Map<TimelineEntry, string>(agent.underway.map((entry) => [entry, entry.name]));
  return {
    goals: [...agent.goals.values()].map(({ name, description, status, reason }) => ({
      name,
      description,
      status,
      reason,
    })),
    timeline: agent.timeline.map((entry) => {
      const step = underway.get(entry);
      return viewEntry(step === undefined ? entry : asItStands(state, step, entry));
    }),
    turns: agent.turns,
    usage: agent.usage,
    isAging: agent.aging !== undefined,
  };
}

/** Until the model has been told of an action, its step says how it is doing. */
function asItStands(state: RunState, step: string, entry: TimelineEntry): TimelineEntry {
  const { status, pass } = nodeOf(state, step);
  const [child] = pass.children.values();
  return { ...entry, status, startedAt: pass.startedAt, finishedAt: pass.endedAt, child };
}

function viewEntry({ callId, startedAt, finishedAt, child, ...entry }: TimelineEntry): TimelineView {
  const time = (at?: number): string | undefined => (at === undefined ? undefined : new Date(at).toISOString());
  return {
    ...entry,
    toolCallId: callId,
    startedAt: time(startedAt),
    finishedAt: time(finishedAt),
    childDagRunId: child?.id,
    childDagName: child?.name,
  };
}
