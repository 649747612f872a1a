import type { Goal } from '../workflow/workflow.ts';
import { addUsage, type Message, type ToolCall, type Usage } from './transcript.ts';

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
  /** The name of the step, the goal or the tool. */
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

/** Where a tool result is in the conversation, and the entry that its summary is made from. */
export interface ResultRef {
  readonly position: number;
  readonly entry: TimelineEntry;
}

/** An agent DAG's state, folded from its `agent.*` facts. */
export interface AgentState {
  /** The author's part of the system prompt. */
  system: string;
  readonly goals: ReadonlyMap<string, GoalState>;
  /** The conversation sent to the model. Messages are cached by identity, so replace one rather than changing it. */
  readonly messages: Message[];
  readonly timeline: TimelineEntry[];
  turns: number;
  /** How many turns in a row have had no tool call. */
  silences: number;
  /** How often each step has been chosen, by its name. */
  readonly runs: Map<string, number>;
  /** People's answers, by question. */
  readonly answers: Map<string, string>;
  usage: Usage;
  lastPromptTokens: number;
  /** The calls of the latest turn. */
  calls: readonly ToolCall[];
  /** The latest turn's actions that have no outcome yet, in call order. */
  readonly underway: ActionEntry[];
  /** A change of status that is waiting for the goal's `verify` command. */
  verifying?: Settlement;
  readonly results: ResultRef[];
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
