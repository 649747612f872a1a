import type { Writable } from 'node:stream';
import { every, systemClock } from '../clock.ts';
import { AcpDialogue } from '../dialogues/acp.ts';
import { claudeDialogue } from '../dialogues/claude.ts';
import type { AgentLine, Dialogue } from '../dialogues/dialogue.ts';
import { diskFiles } from '../files.ts';
import { INBOX_POLL_MS, InboxFiles } from '../inbox.ts';
import type { Order } from '../protocol.ts';
import type { AgentOutput } from './agent-output.ts';

/** What reaches a coding agent while it works: its dialogue, if it has one, and the messages in its inbox. */
export class AgentInput {
  private readonly inbox?: InboxFiles;
  private readonly taken: number[] = [];
  private dialogue?: Dialogue;
  private stopPolling?: () => void;

  /** `interrupt` ends the agent, for the engine to resume its conversation with the messages. */
  constructor(
    private readonly order: Order,
    private readonly output: AgentOutput,
    private readonly interrupt: () => void,
  ) {
    this.inbox = order.inbox && new InboxFiles(diskFiles, order.inbox.path);
  }

  /** Call once the agent has started. `stdin` is present if the order has a dialogue. */
  open(stdin: Writable | undefined): void {
    const { dialogue: plan } = this.order;
    if (stdin && plan) {
      // An agent that stops reading is judged by its events and its exit.
      stdin.on('error', () => {});
      const line = this.lineTo(stdin);
      const dialogue = plan.protocol === 'acp' ? new AcpDialogue(plan, line) : claudeDialogue(line);
      this.output.onEvent = (event): void => dialogue.hear(event);
      this.dialogue = dialogue;
    }
    if (this.inbox) this.stopPolling = every(systemClock, INBOX_POLL_MS, () => this.passOn());
  }

  close(): void {
    this.stopPolling?.();
    this.dialogue?.end();
  }

  private lineTo(stdin: Writable): AgentLine {
    const { stdin: input, cwd } = this.order;
    return {
      prompt: input && 'text' in input ? input.text : '',
      cwd,
      send: (message): void => void stdin.write(`${JSON.stringify(message)}\n`),
      note: (event): void => this.output.note(event),
      hangUp: (): void => void stdin.end(),
      taken: (id): void => this.noteTaken(id),
    };
  }

  private passOn(): void {
    const waiting = this.inbox?.posted().filter(({ id }) => !this.taken.includes(id)) ?? [];
    if (waiting.length === 0 || this.dialogue?.offer(waiting)) return;
    // Before the conversation there is nothing to resume, and after the result the agent exits by itself.
    if (this.output.hasConversation && this.output.finishedForMs === undefined) this.interrupt();
  }

  private noteTaken(id: number): void {
    this.taken.push(id);
    try {
      this.inbox?.noteTaken(this.taken);
    } catch {
      // The message stays pending, and is given again rather than lost.
    }
  }
}
