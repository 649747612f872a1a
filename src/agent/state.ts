import type { Goal } from '../workflow/workflow.ts';
import type { Message, ToolCall, Usage } from './transcript.ts';
import { addUsage } from './usage.ts';

export const goalStatuses = ['completed', 'skipped', 'failed', 'open'] as const;
export type GoalStatus = (typeof goalStatuses)[number];

export interface GoalState extends Goal {
  /** With its references resolved, once the run has started. */
  description: string;
  status: GoalStatus;
  reason?: string;
}

/** A change of a goal's status that the model asked for. */
export interface Settlement {
  readonly goal: string;
  readonly status: GoalStatus;
  readonly reason: string;
}

export interface TimelineEntry {
  readonly turn: number;
  readonly kind: 'action' | 'task_status' | 'ask_user' | 'rejected' | 'stalled';
  readonly callId?: string;
  /** That of the step, the goal or the tool. */
  readonly name?: string;
  /** Which run of the action this is, from 1. */
  readonly attempt?: number;
  /** An action has none until it has been observed. */
  status?: string;
  reason?: string;
  startedAt?: number;
  finishedAt?: number;
  child?: { readonly name: string; readonly id: string };
}

export interface ActionEntry extends TimelineEntry {
  readonly name: string;
}

/** A tool result, and the entry that its summary is made from. */
export interface ResultPlace {
  /** Its index among the messages. */
  readonly position: number;
  readonly entry: TimelineEntry;
}

/** The fold of an agent DAG's `agent.*` facts. */
export interface AgentState {
  /** The author's part of the system prompt. */
  system: string;
  readonly goals: ReadonlyMap<string, GoalState>;
  /** As the model is sent them. Aging replaces a message, and never changes one. */
  readonly messages: Message[];
  readonly timeline: TimelineEntry[];
  turns: number;
  /** How many of the latest turns had no call. */
  silences: number;
  /** How often each step has been chosen, by its name. */
  readonly runs: Map<string, number>;
  /** By question. */
  readonly answers: Map<string, string>;
  usage: Usage;
  lastPromptTokens: number;
  /** The calls of the latest turn. */
  calls: readonly ToolCall[];
  /** Its actions that have not been observed, in the order of their calls. */
  readonly underway: ActionEntry[];
  /** Its settlement, for as long as that waits for the goal's `verify`. */
  verifying?: Settlement;
  readonly results: ResultPlace[];
  /** Once aging has started: how many of the newest results stay whole, and how many of the oldest are summaries. */
  aging?: { readonly keep: number; done: number };
}

export function initialAgentState(goals: readonly Goal[]): AgentState {
  return {
    system: '',
    goals: new Map(goals.map((goal) => [goal.name, { ...goal, status: 'open' }])),
    messages: [],
    timeline: [],
    turns: 0,
    silences: 0,
    runs: new Map(),
    answers: new Map(),
    usage: addUsage(undefined, undefined),
    lastPromptTokens: 0,
    calls: [],
    underway: [],
    results: [],
  };
}

export function goalsThatAre(status: GoalStatus, { goals }: AgentState): GoalState[] {
  return [...goals.values()].filter((goal) => goal.status === status);
}

export function namesOf(goals: readonly Goal[]): string {
  return goals.map(({ name }) => name).join(', ');
}
