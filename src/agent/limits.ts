import { type LlmBlock, toolIterations } from '../workflow/llm/block.ts';
import { truncateResult } from './truncate.ts';

export const MAX_RUNS_PER_ACTION = 5;
export const MAX_QUESTIONS = 5;
export const MAX_REMINDERS = 1;
export const LOG_TAIL_LINES = 40;
export const MAX_CHILD_VALUE_LENGTH = 2000;

/** The limits that an author may set. Apart from the turns, 0 turns one off. */
export interface Limits {
  readonly turns: number;
  readonly contextTokens: number;
  readonly observationBytes: number;
  readonly keepRecent: number;
}

export function limitsOf(llm: LlmBlock): Limits {
  return {
    turns: toolIterations(llm, 50),
    contextTokens: llm.max_context_tokens ?? 200_000,
    observationBytes: llm.observation_max_bytes ?? 524_288,
    keepRecent: llm.observation_keep_recent ?? 20,
  };
}

/** What a text passes through on its way into the conversation. */
export interface Bounds {
  readonly limits: Limits;
  mask(text: string): string;
}

/** Masked first, because a secret that is cut in two is no longer recognised. */
export function bounded(text: string, { limits, mask }: Bounds): string {
  return truncateResult(mask(text), limits.observationBytes);
}
