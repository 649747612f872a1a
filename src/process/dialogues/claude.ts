import { randomUUID } from 'node:crypto';
import type { AgentLine, Dialogue } from './dialogue.ts';

/** Claude Code reports at once. A program that is silent this long may be reading its input to the end. */
const SILENCE_MS = 20_000;

/** Talks to `claude --input-format stream-json --replay-user-messages`, which repeats each message as it takes it. */
export function claudeDialogue(line: AgentLine): Dialogue {
  /** The `uuid` of each message that has been sent, by its id. */
  const sent = new Map<number, string>();
  let isOpen = true;
  const silence = setTimeout(close, SILENCE_MS);

  function say(content: string): string {
    const uuid = randomUUID();
    line.send({ type: 'user', uuid, message: { role: 'user', content } });
    return uuid;
  }

  function close(): void {
    clearTimeout(silence);
    isOpen = false;
    line.hangUp();
  }

  say(line.prompt);
  return {
    hear({ type, uuid }): void {
      clearTimeout(silence);
      for (const [id, its] of sent) if (type === 'user' && uuid === its) line.taken(id);
      // Messages that it has not come to yet get a turn of their own before it exits.
      if (type === 'result') close();
    },
    offer(messages): boolean {
      for (const { id, text } of messages) if (isOpen && !sent.has(id)) sent.set(id, say(text));
      return messages.every(({ id }) => sent.has(id));
    },
    end: close,
  };
}
