import { randomUUID } from 'node:crypto';
import type { Message } from '../../director/transcript.ts';
import type { Feedback } from '../../run/push-back.ts';
import type { Json } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { feedbackParagraphs } from '../feedback-text.ts';
import { type ChatMemory, isChatMemory } from './history.ts';

interface WrittenMessage {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly content: string;
}

export interface ChatInputs {
  readonly prompt?: string;
  readonly messages?: readonly WrittenMessage[];
  readonly system?: string;
}

/** How a chat step's conversation starts, before the model's first reply. */
export interface ChatOpening {
  /** The id of the conversation that it continues, or a new one. */
  readonly conversation: string;
  readonly system?: string;
  readonly inherited: readonly ChatMemory[];
  /** Whether it continues its own conversation, after a push-back. */
  readonly revises: boolean;
  readonly messages: readonly Message[];
}

export function openingOf(
  inputs: ChatInputs,
  { memories, feedback }: Pick<Attempt, 'memories' | 'feedback'>,
): ChatOpening {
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
  const conversation = inherited[0]?.conversation ?? inherited[0]?.id ?? randomUUID();
  return { conversation, system, inherited, revises, messages };
}

function toMessage({ role, content: text }: WrittenMessage): Message[] {
  if (role === 'system') return [];
  if (role === 'assistant') return [{ role, text, calls: [] }];
  return [role === 'tool' ? { role, callId: '', text } : { role, text }];
}

function describeFeedback(feedback: Feedback, revises: boolean): string {
  const blocks = [
    `Push-back iteration: ${feedback.latest.iteration}`,
    ...feedbackParagraphs(feedback),
    revises
      ? 'A reviewer sent your last answer back. Revise it.'
      : 'A reviewer sent this work back. Answer with that in mind.',
  ];
  return blocks.join('\n\n');
}
