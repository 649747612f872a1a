import type { Usage } from '../../director/transcript.ts';
import type { AgentView, TimelineView } from '../../run/views/agent-view.ts';
import { oneLine } from './safe-text.ts';
import type { Branch } from './tree.ts';

const MAX_REASON_LENGTH = 200;

/** An agent DAG's timeline, goals and totals, for its run's tree. */
export function agentBranches({ timeline, goals, turns, usage }: AgentView): Branch[] {
  const goalLines = goals.map(({ name, status, reason }) => `${name} [${status}]${reason ? `: ${reason}` : ''}`);
  return [
    ...(timeline.length > 0 ? [{ label: 'timeline:', text: timeline.map(entryLine) }] : []),
    { label: 'goals:', text: goalLines.map(oneLine) },
    { label: `total: ${turns} ${turns === 1 ? 'turn' : 'turns'}${turns > 0 ? `, ${tokenWords(usage)}` : ''}` },
  ];
}

export function tokenWords(usage: Partial<Usage>): string {
  const { totalTokens = 0, promptTokens = 0, cachedTokens = 0, completionTokens = 0 } = usage;
  if (totalTokens === 0) return 'tokens unknown';
  return `${totalTokens} tokens: ${promptTokens} prompt (${cachedTokens} cached), ${completionTokens} completion`;
}

function entryLine({ turn, kind, name, attempt = 1, status = kind, reason, childDagRunId }: TimelineView): string {
  const subject = [kind === 'task_status' && 'goal', name, attempt > 1 && `(attempt ${attempt})`].filter(Boolean);
  const child = childDagRunId ? ` child run ${childDagRunId}` : '';
  const why = reason && reason.length > MAX_REASON_LENGTH ? `${reason.slice(0, MAX_REASON_LENGTH)}...` : reason;
  return oneLine(`turn ${turn}: ${[...subject, `[${status}]`].join(' ')}${child}${why ? `: ${why}` : ''}`);
}
