import { randomUUID } from 'node:crypto';
import type { Message } from '../../agent/transcript.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json } from '../../values/json.ts';

/**
 * What a chat step keeps in the journal: only the messages that it added. Those that it inherited stay with the
 * steps that wrote them, so a chain of steps stores each message once.
 */
export type ChatMemory = {
  readonly kind: 'chat';
  readonly id: string;
  /** The memories whose conversations come before `messages`, in order. */
  readonly after: string[];
  readonly system?: string;
  readonly messages: Message[];
};

/** Each diamond of chat steps doubles the history, so it can outgrow any model long before it fills the memory. */
const MAX_MESSAGES = 100_000;

export function isChatMemory(memory: Json | undefined): memory is ChatMemory {
  return isObject(memory) && memory.kind === 'chat';
}

export function newMemory(
  after: readonly ChatMemory[],
  system: string | undefined,
  messages: readonly Message[],
): ChatMemory {
  return {
    kind: 'chat',
    id: randomUUID(),
    after: after.map(({ id }) => id),
    ...(system !== undefined && { system }),
    messages: messages.map(withoutThoughts),
  };
}

/** The whole conversations of `memories`, one after another. */
export async function conversationOf(
  memories: readonly ChatMemory[],
  stored: () => Promise<readonly Json[]>,
): Promise<Message[]> {
  const earlier = memories.some(({ after }) => after.length > 0) ? await stored() : [];
  const byId = new Map(earlier.filter(isChatMemory).map((memory) => [memory.id, memory]));
  const newestFirst: Message[] = [];
  const pending = [...memories];
  for (let memory = pending.pop(); memory; memory = pending.pop()) {
    for (const message of memory.messages.toReversed()) newestFirst.push(message);
    if (newestFirst.length > MAX_MESSAGES)
      throw new Failure(`the inherited history has over ${MAX_MESSAGES} messages: depend on fewer chat steps`);
    for (const id of memory.after) {
      const found = byId.get(id);
      if (!found) throw new Failure('the conversation of an earlier chat step is missing from this run');
      pending.push(found);
    }
  }
  return newestFirst.reverse();
}

/** Signed reasoning is valid only under the system text and tools that it was written with. */
function withoutThoughts(message: Message): Message {
  if (message.role !== 'assistant') return message;
  const { thoughts: _, ...rest } = message;
  return rest;
}
