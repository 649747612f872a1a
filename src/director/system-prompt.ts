import { MAX_QUESTIONS, MAX_RUNS_PER_ACTION } from './limits.ts';
import type { AgentState, GoalState } from './state.ts';

const FRAMING = `You direct a workflow run. Each tool but ask_user and set_task_status is an action: it runs a step \
and tells you what happened. Choose actions until every task below is settled.`;

const RULES = `Rules:
- Call a tool in every turn. Several actions may share a turn only if they are independent: they run at once, and \
none sees another's outputs. Call ask_user or set_task_status alone.
- Settle each task with set_task_status: "completed" when it has been achieved, "skipped" when it turns out to be \
needless, "failed" when it cannot be achieved, which fails the run. Never leave a needless or impossible task open. \
"open" undoes a settlement that proved wrong.
- The run ends the moment that no task is open, so settle the last one last.
- ask_user pauses the run until a person answers, so it is a last resort, and you have ${MAX_QUESTIONS} questions. \
Reuse the answers that you were given.
- A failed action can be retried or worked around. Each action can run at most ${MAX_RUNS_PER_ACTION} times.`;

/** Builds the system prompt. It holds no count or time and changes only with a goal or answer, so it caches well. */
export function systemPrompt({ system, goals, answers }: AgentState): string {
  const answered = [...answers.keys()].sort().map((question) => `- Q: ${question}\n  A: ${answers.get(question)}`);
  return [
    system,
    FRAMING,
    ['Tasks:', ...[...goals.values()].map(describeGoal)].join('\n'),
    answered.length > 0 && ['Answers from people:', ...answered].join('\n'),
    RULES,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeGoal({ name, description, status, reason, verify }: GoalState): string {
  return [
    `- [${status}] ${name}: ${description}`,
    verify && '  A check runs when you complete or skip this task, and refuses that unless it passes.',
    reason && `  Reason: ${reason}`,
  ]
    .filter(Boolean)
    .join('\n');
}
