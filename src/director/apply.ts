import { ageOlderResults, compact } from './aging.ts';
import type { AgentFact, Observed } from './facts.ts';
import { type ActionEntry, type AgentState, goalsThatAre, namesOf, type TimelineEntry } from './state.ts';
import { type AssistantMessage, addUsage } from './transcript.ts';

/** Folds one fact into the state, in place. */
export function applyAgentFact(state: AgentState, fact: AgentFact & { readonly at: number }): void {
  const turn = state.turns;
  const moment = { startedAt: fact.at, finishedAt: fact.at };
  switch (fact.type) {
    case 'agent.briefed':
      state.system = fact.system;
      for (const [index, goal] of [...state.goals.values()].entries()) {
        goal.description = fact.descriptions[index] ?? goal.description;
      }
      break;
    case 'agent.replied':
      takeTurn(state, { role: 'assistant', ...fact.reply }, fact.at);
      break;
    case 'agent.acted':
      startAction(state, fact.node, fact.question);
      break;
    case 'agent.observed':
      endAction(state, fact);
      break;
    case 'agent.verifying':
      state.verifying = { goal: fact.goal, status: fact.status, reason: fact.reason };
      break;
    case 'agent.settled': {
      const { goal: name, status, reason } = fact;
      const goal = state.goals.get(name);
      if (goal) Object.assign(goal, { status, reason: status === 'open' ? undefined : reason });
      const callId = state.calls[0]?.id;
      const entry: TimelineEntry = { turn, kind: 'task_status', callId, name, status, reason, ...moment };
      state.timeline.push(entry);
      addResult(state, entry, fact.result);
      break;
    }
    case 'agent.rejected':
    case 'agent.declined':
      for (const { id: callId, name } of state.calls) {
        const entry: TimelineEntry = { turn, kind: 'rejected', callId, name, reason: fact.reason, ...moment };
        if (fact.type === 'agent.rejected') state.timeline.push(entry);
        addResult(state, entry, fact.result);
      }
      break;
    case 'agent.reminded':
      state.messages.push({ role: 'user', text: fact.text });
      break;
    case 'agent.aged':
      state.aging = { keep: fact.keep, done: 0 };
      ageOlderResults(state);
      break;
    case 'agent.compacted':
      compact(state);
      break;
  }
}

/** A retry keeps the conversation. It reopens failed goals and forgives silent turns, which would end the run again. */
export function applyAgentRetry(state: AgentState, at: number): void {
  state.silences = Math.min(state.silences, 1);
  const failed = goalsThatAre('failed', state);
  if (failed.length === 0 || goalsThatAre('open', state).length > 0) return;
  for (const goal of failed) {
    Object.assign(goal, { status: 'open', reason: undefined });
    state.timeline.push({
      turn: state.turns,
      kind: 'task_status',
      name: goal.name,
      status: 'open',
      reason: 'the run was retried',
      startedAt: at,
      finishedAt: at,
    });
  }
  const text = `The run was retried, so what stood in the way may have changed. Open again: ${namesOf(failed)}.`;
  state.messages.push({ role: 'user', text });
}

function takeTurn(state: AgentState, message: AssistantMessage, at: number): void {
  state.messages.push(message);
  state.turns += 1;
  state.calls = message.calls;
  state.usage = addUsage(state.usage, message.usage);
  state.lastPromptTokens = message.usage?.promptTokens ?? 0;
  state.silences = message.calls.length === 0 ? state.silences + 1 : 0;
  if (state.silences === 0) return;
  const reason = `no call, with tasks still open: ${namesOf(goalsThatAre('open', state))}`;
  state.timeline.push({ turn: state.turns, kind: 'stalled', reason, startedAt: at, finishedAt: at });
}

function startAction(state: AgentState, name: string, question?: string): void {
  const attempt = (state.runs.get(name) ?? 0) + 1;
  state.runs.set(name, attempt);
  const common = { turn: state.turns, callId: state.calls[state.underway.length]?.id, name };
  const entry: ActionEntry =
    question === undefined ? { ...common, kind: 'action', attempt } : { ...common, kind: 'ask_user', reason: question };
  state.timeline.push(entry);
  state.underway.push(entry);
}

function endAction(state: AgentState, observed: Observed): void {
  const entry = state.underway.shift();
  if (!entry) throw new Error('the journal observes an action that nobody chose');
  const { status, startedAt, finishedAt, child, answer } = observed;
  Object.assign(entry, { status, startedAt, finishedAt, child, reason: entry.reason ?? observed.reason });
  if (answer) state.answers.set(answer.question, answer.text);
  addResult(state, entry, observed.result);
}

function addResult(state: AgentState, entry: TimelineEntry, text: string): void {
  state.verifying = undefined;
  state.results.push({ position: state.messages.length, entry });
  state.messages.push({ role: 'tool', callId: entry.callId ?? '', text });
  ageOlderResults(state);
}
