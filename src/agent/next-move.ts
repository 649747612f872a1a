import { compactable } from './aging.ts';
import type { AgentFact } from './facts.ts';
import { type Limits, MAX_REMINDERS } from './limits.ts';
import { type AgentState, goalsThatAre, namesOf, type Settlement } from './state.ts';

export type Move =
  /** Wait for these steps, and record what became of each. */
  | { readonly is: 'observe'; readonly steps: readonly string[] }
  | { readonly is: 'verify'; readonly settlement: Settlement }
  | { readonly is: 'record'; readonly fact: AgentFact }
  | { readonly is: 'ask-model' }
  | { readonly is: 'end'; readonly error?: string };

/** It follows from the state alone, so a director that starts again after a crash goes on where the last one was. */
export function nextMove(state: AgentState, limits: Limits): Move {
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

/** What makes a request smaller after it has overflowed the model's context, if anything can. */
export function afterOverflow(state: AgentState, limits: Limits): AgentFact | undefined {
  return limits.keepRecent > 0 && compactable(state).length > 0 ? { type: 'agent.compacted' } : undefined;
}

function describeFailedGoals(state: AgentState): string | undefined {
  const failed = goalsThatAre('failed', state).map(({ name, reason }) => (reason ? `${name} (${reason})` : name));
  return failed.length > 0 ? `agent could not achieve: ${failed.join('; ')}` : undefined;
}
