import type { Message } from '../../agent/transcript.ts';
import type { Feedback, PushBackEntry } from '../../run/feedback.ts';
import type { Json } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { type ChatMemory, isChatMemory } from './history.ts';

export interface WrittenMessage {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly content: string;
}

export interface ChatInputs {
  readonly prompt?: string;
  readonly messages?: readonly WrittenMessage[];
  readonly system?: string;
}

/** What a step says before the model's first reply. */
export interface Opening {
  readonly system?: string;
  readonly inherited: readonly ChatMemory[];
  /** What it inherits is its own conversation. */
  readonly revises: boolean;
  readonly messages: readonly Message[];
}

export function openingOf(inputs: ChatInputs, { memories, feedback }: Pick<Attempt, 'memories' | 'feedback'>): Opening {
  const written: readonly WrittenMessage[] = inputs.messages ?? [{ role: 'user', content: inputs.prompt ?? '' }];
  const revises = feedback !== undefined && isChatMemory(memories.own);
  const sources: readonly (Json | undefined)[] = revises ? [memories.own] : memories.inherited;
  const inherited = sources.filter(isChatMemory);
  const system =
    written.findLast(({ role }) => role === 'system')?.content ||
    inputs.system ||
    inherited.find((memory) => memory.system)?.system;
  const messages = revises ? [] : written.flatMap(toMessage);
  if (feedback) messages.push({ role: 'user', text: describeFeedback(feedback, revises) });
  return { system, inherited, revises, messages };
}

function toMessage({ role, content: text }: WrittenMessage): Message[] {
  if (role === 'system') return [];
  if (role === 'assistant') return [{ role, text, calls: [] }];
  return [role === 'tool' ? { role, callId: '', text } : { role, text }];
}

function describeFeedback({ latest, earlier }: Feedback, revises: boolean): string {
  const blocks = [
    `Push-back iteration: ${latest.iteration}`,
    listInputs('Reviewer feedback:', latest),
    ...earlier.map((entry) => listInputs(`Earlier feedback (iteration ${entry.iteration}):`, entry)),
    revises
      ? 'A reviewer sent your last answer back. Revise it.'
      : 'A reviewer sent this work back. Answer with that in mind.',
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function listInputs(heading: string, { inputs }: PushBackEntry): string {
  const keys = Object.keys(inputs).sort();
  return keys.length === 0 ? '' : [heading, ...keys.map((key) => `- ${key}: ${inputs[key]}`)].join('\n');
}
