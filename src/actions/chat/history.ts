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
  /** It follows a push-back, so what comes before is the same step's. */
  readonly revises?: true;
  readonly system?: string;
  readonly messages: Message[];
};

/** Each diamond of chat steps doubles the history, so it can outgrow any model long before it fills the memory. */
const MAX_MESSAGES = 100_000;

export function isChatMemory(memory: Json | undefined): memory is ChatMemory {
  return isObject(memory) && memory.kind === 'chat';
}

export function newMemory(
  { inherited, system, revises }: { inherited: readonly ChatMemory[]; system?: string; revises: boolean },
  messages: readonly Message[],
): ChatMemory {
  return {
    kind: 'chat',
    id: randomUUID(),
    after: inherited.map(({ id }) => id),
    ...(revises && { revises }),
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

/** What one step has added to its conversation, over all its push-backs. */
export function ownMessages(latest: ChatMemory, stored: readonly Json[]): Message[] {
  const byId = new Map(stored.filter(isChatMemory).map((memory) => [memory.id, memory]));
  const rounds: ChatMemory[] = [];
  for (let memory: ChatMemory | undefined = latest; memory; memory = memory.revises && byId.get(memory.after[0] ?? ''))
    rounds.push(memory);
  return rounds.reverse().flatMap(({ messages }) => messages);
}

/** Signed reasoning is valid only under the system text and tools that it was written with. */
function withoutThoughts(message: Message): Message {
  if (message.role !== 'assistant') return message;
  const { thoughts: _, ...rest } = message;
  return rest;
}
