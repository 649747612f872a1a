import type { AgentState, GoalStatus, TimelineEntry } from '../../director/state.ts';
import type { Usage } from '../../director/transcript.ts';
import type { StepNode } from '../node.ts';
import { nodeOf, type RunState } from '../state.ts';
import { isActive } from '../status.ts';
import { childrenOfAttempt } from './attempts.ts';

interface GoalView {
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
  /** The number, from 1, of the last step attempt that this action made. A retry or a repeat makes several. */
  readonly stepAttempt?: number;
  /** How many child runs that attempt called. */
  readonly childCount?: number;
  /** A later attempt has retried one of those child runs. */
  readonly isChildRetried?: boolean;
}

export interface AgentView {
  readonly goals: readonly GoalView[];
  readonly timeline: readonly TimelineView[];
  readonly turns: number;
  /** The usage of the director's own model requests. */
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
      const shown = step === undefined ? entry : asItStands(nodeOf(state, step), entry, isInterrupted);
      return { ...viewEntry(shown), ...attemptOf(state, shown) };
    }),
    turns: agent.turns,
    usage: agent.usage,
    isAging: agent.aging !== undefined,
  };
}

/** An action that the model has not observed yet shows the current status of its step. */
function asItStands({ status, pass }: StepNode, entry: TimelineEntry, isInterrupted: boolean): TimelineEntry {
  const shown = isInterrupted && isActive(status) ? 'interrupted' : status;
  const child = [...pass.children.values()].find(({ repeatIndex }) => repeatIndex === pass.repeatIndex);
  return { ...entry, status: shown, startedAt: pass.startedAt, finishedAt: pass.endedAt, child };
}

function attemptOf(state: RunState, { kind, name = '', startedAt }: TimelineEntry): Partial<TimelineView> {
  const node = kind === 'action' ? state.steps.nodes.get(name) : undefined;
  // An action is one pass through its step, and the logs of a pass are marked with the time at which it started.
  const record = node?.attempts.findLast(({ logs }) => logs.at === startedAt);
  if (!node || !record) return {};
  const children = childrenOfAttempt(node, record);
  return {
    stepAttempt: node.attempts.indexOf(record) + 1,
    childCount: children.length || undefined,
    isChildRetried: children.some(({ carriedOnBy }) => carriedOnBy) || undefined,
  };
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
