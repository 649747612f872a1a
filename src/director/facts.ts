import type { Settlement, TimelineEntry } from './state.ts';
import type { AssistantMessage } from './transcript.ts';

// The `agent.*` events of a run's journal. Each holds only what is new. A fact with a `result` answers the latest
// turn's calls in order, so it needs no call id.

export interface AnsweredQuestion {
  readonly question: string;
  readonly text: string;
}

export type Observed = Pick<TimelineEntry, 'reason' | 'startedAt' | 'finishedAt' | 'child'> & {
  readonly status: string;
  readonly result: string;
  readonly answer?: AnsweredQuestion;
};

export type AgentFact =
  /** The author's texts, resolved. The descriptions are in the order of the goals. */
  | { readonly type: 'agent.briefed'; readonly system: string; readonly descriptions: readonly string[] }
  | { readonly type: 'agent.replied'; readonly reply: Omit<AssistantMessage, 'role'> }
  /** The next call starts a step. With a question, that step is `ask_user`. */
  | { readonly type: 'agent.acted'; readonly node: string; readonly question?: string }
  /** The outcome of the oldest action that is still running. */
  | ({ readonly type: 'agent.observed' } & Observed)
  | ({ readonly type: 'agent.verifying' } & Settlement)
  | ({ readonly type: 'agent.settled'; readonly result: string } & Settlement)
  /** No call of the turn has any effect. */
  | { readonly type: 'agent.rejected'; readonly result: string; readonly reason: string }
  /** The call was well formed, but cannot be carried out. The timeline leaves it out. */
  | { readonly type: 'agent.declined'; readonly result: string; readonly reason: string }
  | { readonly type: 'agent.reminded'; readonly text: string }
  /** From now on, only the newest results stay whole. */
  | { readonly type: 'agent.aged'; readonly keep: number }
  /** Every result so far becomes its summary, if that is smaller. */
  | { readonly type: 'agent.compacted' };

export function isAgentFact(fact: { readonly type: string }): fact is AgentFact {
  return fact.type.startsWith('agent.');
}
