import { compactable } from './aging.ts';
import type { AgentFact } from './facts.ts';
import { type AgentLimits, MAX_REMINDERS } from './limits.ts';
import { type AgentState, goalsThatAre, namesOf, type Settlement } from './state.ts';

type Move =
  /** Wait for these steps, and record their outcomes. */
  | { readonly is: 'observe'; readonly steps: readonly string[] }
  | { readonly is: 'verify'; readonly settlement: Settlement }
  | { readonly is: 'record'; readonly fact: AgentFact }
  | { readonly is: 'ask-model' }
  | { readonly is: 'end'; readonly error?: string };

/** Decides the director's next move from the state alone, so that it resumes correctly after a crash. */
export function nextMove(state: AgentState, limits: AgentLimits): Move {
  if (state.underway.length > 0) return { is: 'observe', steps: state.underway.map(({ name }) => name) };
  if (state.verifying) return { is: 'verify', settlement: state.verifying };

  const open = namesOf(goalsThatAre('open', state));
  if (open === '') return { is: 'end', error: describeFailedGoals(state) };
  if (state.silences > MAX_REMINDERS)
    return { is: 'end', error: `agent stopped acting with tasks still open: ${open}` };
  if (state.turns >= limits.turns) {
    return { is: 'end', error: `agent reached its ${limits.turns} turn limit with tasks still open: ${open}` };
  }
  if (state.messages.at(-1)?.role === 'assistant') {
    const text = `These tasks are still open: ${open}. Call an action, or settle a task with set_task_status.`;
    return { is: 'record', fact: { type: 'agent.reminded', text } };
  }
  const { contextTokens, keepRecent } = limits;
  if (!state.aging && keepRecent > 0 && contextTokens > 0 && state.lastPromptTokens >= contextTokens) {
    return { is: 'record', fact: { type: 'agent.aged', keep: keepRecent } };
  }
  return { is: 'ask-model' };
}

/** The fact that shrinks the conversation after a context overflow, or `undefined` if it cannot shrink. */
export function afterOverflow(state: AgentState, limits: AgentLimits): AgentFact | undefined {
  return limits.keepRecent > 0 && compactable(state).length > 0 ? { type: 'agent.compacted' } : undefined;
}

function describeFailedGoals(state: AgentState): string | undefined {
  const failed = goalsThatAre('failed', state).map(({ name, reason }) => (reason ? `${name} (${reason})` : name));
  return failed.length > 0 ? `agent could not achieve: ${failed.join('; ')}` : undefined;
}
