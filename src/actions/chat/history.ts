import { randomUUID } from 'node:crypto';
import type { Message } from '../../director/transcript.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json } from '../../values/json.ts';
import type { ChatOpening } from './opening.ts';

/**
 * What a chat step keeps in the journal: only the messages that it added. Those that it inherited stay with the
 * steps that wrote them, so a chain of steps stores each message once.
 */
export type ChatMemory = {
  readonly kind: 'chat';
  readonly id: string;
  /** The conversation's id, shared with the memories that it continues. The default is `id`. */
  readonly conversation?: string;
  /** The memories whose conversations come before `messages`, in order. */
  readonly after: string[];
  /** Set after a push-back, when the preceding memory is the same step's. */
  readonly revises?: true;
  readonly system?: string;
  readonly messages: Message[];
};

/** The conversation of a chat step that failed. It is kept for display, and no step continues it. */
export type FailedChatMemory = Omit<ChatMemory, 'kind'> & { readonly kind: 'failed-chat' };

/** Each diamond of chat steps in the graph doubles the inherited history, so it needs a limit. */
const MAX_MESSAGES = 100_000;
/** The limit on a step's revisions after push-backs. The newest is always kept, and repeats the earlier feedback. */
const MAX_REVISION_BYTES = 64 * 1024;

export function isChatMemory(memory: Json | undefined): memory is ChatMemory {
  return isObject(memory) && memory.kind === 'chat';
}

/** The conversation in a memory, whether or not its step succeeded. */
export function conversationIn(memory: Json | undefined): ChatMemory | undefined {
  if (isObject(memory) && memory.kind === 'failed-chat') return { ...(memory as FailedChatMemory), kind: 'chat' };
  return isChatMemory(memory) ? memory : undefined;
}

export function newMemory(opening: ChatOpening, messages: readonly Message[]): ChatMemory {
  const { conversation, inherited, system, revises } = opening;
  return {
    kind: 'chat',
    id: randomUUID(),
    conversation,
    after: inherited.map(({ id }) => id),
    ...(revises && { revises }),
    ...(system !== undefined && { system }),
    messages: messages.map(withoutThoughts),
  };
}

/** Concatenates the conversations of `memories`, dropping the oldest revisions of a step that has many. */
export async function conversationOf(
  memories: readonly ChatMemory[],
  stored: () => Promise<readonly Json[]>,
): Promise<Message[]> {
  const earlier = memories.some(({ after }) => after.length > 0) ? await stored() : [];
  const byId = new Map(earlier.filter(isChatMemory).map((memory) => [memory.id, memory]));
  const newestFirst: Message[] = [];
  const pending = [...memories];
  let revisionBytes = 0;
  for (let memory = pending.pop(); memory; memory = pending.pop()) {
    const isNewest = revisionBytes === 0;
    revisionBytes = memory.revises ? revisionBytes + Buffer.byteLength(JSON.stringify(memory.messages)) : 0;
    const kept = isNewest || revisionBytes <= MAX_REVISION_BYTES ? memory.messages : [];
    for (const message of kept.toReversed()) newestFirst.push(message);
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
