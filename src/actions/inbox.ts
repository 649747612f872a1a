import type { OpenInbox } from '../run/messages.ts';

/** What people tell the step's coding agent. Like launches, calls must come in the same order after a crash. */
export interface Inbox {
  /**
   * Call just before each launch of the agent. One that begins a new conversation also gets the messages that the
   * attempt's earlier conversations had.
   */
  open(takes: OpenInbox['takes'], isNewConversation: boolean): Promise<LaunchInbox>;
  /** After a launch whose usage is recorded: whether to resume its conversation, for messages that it did not take. */
  needsFollowUp(): Promise<boolean>;
}

export interface LaunchInbox {
  /** The messages for its prompt, each with its sender. */
  readonly texts: readonly string[];
  /** For `Launch.inbox`. */
  readonly path?: string;
  /** Call when the launch has ended. If its prompt was not read, the messages in it are pending again. */
  close(wasPromptRead: boolean): Promise<void>;
}
