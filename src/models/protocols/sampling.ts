import type { Effort, ModelEntry } from '../../workflow/llm/block.ts';
import type { ModelRequest } from '../request.ts';
import type { Binding } from './protocol.ts';

export const ANSWER_TOKENS = 4096;

export function thinkingOf({
  thinking,
}: ModelRequest): { readonly effort: Effort; readonly budget?: number } | undefined {
  return thinking?.enabled
    ? { effort: thinking.effort ?? 'medium', budget: thinking.budget_tokens || undefined }
    : undefined;
}

/** Thinking counts towards the cap on a reply, so a cap that the budget would use up is raised. */
export function capAbove(budget: number | undefined, cap: number): number {
  return budget !== undefined && cap <= budget ? budget + ANSWER_TOKENS : cap;
}

export function samplingOf(choice: ModelEntry, budget?: number): Binding['options'] {
  const maxOutputTokens = choice.max_tokens && capAbove(budget, choice.max_tokens);
  return { temperature: choice.temperature, topP: choice.top_p, maxOutputTokens };
}
