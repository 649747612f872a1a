import type { AgentState, GoalStatus, TimelineEntry } from '../agent/state.ts';
import type { Usage } from '../agent/transcript.ts';
import type { StepNode } from './node.ts';
import { nodeOf, type RunState } from './state.ts';
import { isActive } from './status.ts';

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

export function viewAgent(state: RunState, agent: AgentState, isInterrupted: boolean): AgentView {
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
      return viewEntry(step === undefined ? entry : asItStands(nodeOf(state, step), entry, isInterrupted));
    }),
    turns: agent.turns,
    usage: agent.usage,
    isAging: agent.aging !== undefined,
  };
}

/** Until the model has been told of an action, its step says how it is doing. */
function asItStands({ status, pass }: StepNode, entry: TimelineEntry, isInterrupted: boolean): TimelineEntry {
  const shown = isInterrupted && isActive(status) ? 'interrupted' : status;
  const [child] = pass.children.values();
  return { ...entry, status: shown, startedAt: pass.startedAt, finishedAt: pass.endedAt, child };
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
