import { join } from 'node:path';
import type { Inbox, LaunchInbox } from '../../actions/inbox.ts';
import { every } from '../../process/clock.ts';
import { INBOX_POLL_MS, InboxFiles } from '../../process/inbox.ts';
import {
  deliveredMessages,
  inboxOf,
  type Message,
  messagesOfLaunch,
  messageText,
  type OpenInbox,
  pendingMessages,
} from '../../run/messages.ts';
import { messageOf } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';
import type { Work } from '../context/work.ts';

/** Carries messages from the journal to an attempt's launches, and records which of them each launch took. */
export class WorkInbox implements Inbox {
  private isFollowUp = false;

  constructor(private readonly work: Work) {}

  async open(takes: OpenInbox['takes'], isNewConversation: boolean): Promise<LaunchInbox> {
    const { work } = this;
    const operation = work.operation.number;
    const launch = work.launches + 1;
    if (!this.recorded(launch) && !(await work.hasLaunched(launch)))
      await work.driver.record([{ type: 'inbox.opened', operation, launch, takes, isFollowUp: this.isFollowUp }]);
    this.isFollowUp = false;
    // An attempt that waited for a usage limit goes on in another operation.
    const since = work.node.pass.outage?.firstOperation ?? operation;
    const inPrompt = isNewConversation
      ? deliveredMessages(work.state, work.node.id, since)
      : messagesOfLaunch(work.state, operation, launch);
    const path = this.recorded(launch)?.takes && join(work.state.origin.places.dataDir, `inbox-${operation}-${launch}`);
    const stopForwarding = path ? this.forward(new InboxFiles(work.run.engine.files, path), launch) : undefined;
    return {
      texts: inPrompt.map((message) => this.textOf(message)),
      path,
      async close(wasPromptRead): Promise<void> {
        await stopForwarding?.();
        if (!wasPromptRead && messagesOfLaunch(work.state, operation, launch).length > 0)
          await work.driver.record([{ type: 'messages.returned', operation, launch }]);
      },
    };
  }

  async needsFollowUp(): Promise<boolean> {
    const { work } = this;
    const launch = work.launches + 1;
    // An earlier engine may have decided this already, before the messages that are pending now were told.
    const recorded = this.recorded(launch);
    this.isFollowUp = recorded
      ? recorded.isFollowUp === true
      : this.pending().length > 0 && !(await work.hasLaunched(launch));
    return this.isFollowUp;
  }

  /** Keeps a launch's inbox filled with the pending messages. Returns how to stop, once the launch has ended. */
  private forward(inbox: InboxFiles, launch: number): () => Promise<void> {
    const { driver, run, operation } = this.work;
    let posted = '';
    let stopPolling: (() => void) | undefined;
    const recordTaken = async (): Promise<void> => {
      const ids = inbox.taken().filter((id) => this.pending().some((message) => message.id === id));
      if (ids.length > 0) await driver.record([{ type: 'messages.taken', operation: operation.number, launch, ids }]);
    };
    const post = (): void => {
      const messages = this.pending().map((message) => ({ id: message.id, text: this.textOf(message) }));
      const ids = messages.map(({ id }) => id).join();
      if (ids === posted) return;
      try {
        inbox.post(messages);
        posted = ids;
      } catch (error) {
        run.log.notice(`a message could not be passed to the agent while it works: ${messageOf(error)}`);
      }
      stopPolling ??= every(run.engine.clock, INBOX_POLL_MS, () => {
        if (driver.isOver) stopPolling?.();
        else void recordTaken().catch((fault) => driver.end(fault));
      });
    };
    driver.listeners.add(post);
    post();
    return async (): Promise<void> => {
      driver.listeners.delete(post);
      stopPolling?.();
      await recordTaken();
      inbox.remove();
    };
  }

  private recorded(launch: number): OpenInbox | undefined {
    return inboxOf(this.work.state.operations.get(this.work.operation.number), launch);
  }

  private pending(): Message[] {
    return this.work.signal.aborted ? [] : pendingMessages(this.work.state, this.work.node.id);
  }

  private textOf(message: Message): string {
    return maskText(messageText(message), this.work.run.journal.secrets);
  }
}
