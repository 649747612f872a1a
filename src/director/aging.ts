import { byteLength } from '../values/text.ts';
import { cutToBytes } from './limits.ts';
import type { AgentState, ResultRef, TimelineEntry } from './state.ts';

const MAX_REASON_BYTES = 240;

/** The one-line summary that replaces an old tool result, to save context. */
function summaryOf({ turn, kind, name = '', status, attempt = 1, reason = '' }: TimelineEntry): string {
  const cause = kind === 'ask_user' ? '' : oneLine(reason);
  const subject = kind === 'task_status' ? `task ${name}` : attempt > 1 ? `${name} (attempt ${attempt})` : name;
  return `turn ${turn}: ${oneLine(subject)} → ${kind === 'rejected' ? kind : status}${cause && ` (${cause})`}`;
}

export function ageOlderResults(state: AgentState): void {
  const { aging, results } = state;
  if (!aging) return;
  for (const result of results.slice(aging.done, Math.max(0, results.length - aging.keep))) {
    summarise(state, result);
    aging.done += 1;
  }
}

/** The results that are larger than their summaries. */
export function compactable({ results, messages }: AgentState): ResultRef[] {
  return results.filter(({ position, entry }) => byteLength(summaryOf(entry)) < byteLength(messages[position]?.text));
}

export function compact(state: AgentState): void {
  for (const result of compactable(state)) summarise(state, result);
}

function summarise({ messages }: AgentState, { position, entry }: ResultRef): void {
  messages[position] = { role: 'tool', callId: entry.callId ?? '', text: summaryOf(entry) };
}

function oneLine(text: string): string {
  return cutToBytes(text.replace(/\s+/g, ' ').trim(), MAX_REASON_BYTES);
}
