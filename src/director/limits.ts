import { type LlmBlock, toolIterations } from '../workflow/llm/block.ts';

export const MAX_RUNS_PER_ACTION = 5;
export const MAX_QUESTIONS = 5;
export const MAX_REMINDERS = 1;
export const LOG_TAIL_LINES = 40;
export const MAX_CHILD_VALUE_LENGTH = 2000;

/** The limits that an author may set. 0 disables any of them but `turns`. */
export interface AgentLimits {
  readonly turns: number;
  readonly contextTokens: number;
  readonly observationBytes: number;
  readonly keepRecent: number;
}

export function limitsOf(llm: LlmBlock): AgentLimits {
  return {
    turns: toolIterations(llm, 50),
    contextTokens: llm.max_context_tokens ?? 200_000,
    observationBytes: llm.observation_max_bytes ?? 524_288,
    keepRecent: llm.observation_keep_recent ?? 20,
  };
}

/** The limits and masking applied to text before it enters the conversation. */
export interface TextLimits {
  readonly limits: AgentLimits;
  mask(text: string): string;
}

/** Masks, then truncates. In the other order, a secret cut in two would not be recognised. */
export function maskAndTruncate(text: string, { limits, mask }: TextLimits): string {
  return truncateResult(mask(text), limits.observationBytes);
}

const MARKER = '\n[observation truncated]';

/** Truncates a tool's result to `maxBytes` of UTF-8, including a marker if that fits. 0 means no limit. */
export function truncateResult(text: string, maxBytes: number): string {
  if (maxBytes === 0 || cutToBytes(text, maxBytes).length === text.length) return text;
  const marker = maxBytes < MARKER.length ? '' : MARKER;
  return cutToBytes(text, maxBytes - marker.length) + marker;
}

export function cutToBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
