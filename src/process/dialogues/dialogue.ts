import type { JsonObject } from '../../values/json.ts';
import type { InboxMessage } from '../inbox.ts';

/** The protocol in which the keeper talks to a coding agent on its standard input, which stays open. */
export type DialoguePlan = { readonly protocol: 'claude' } | AcpPlan;

export interface AcpPlan {
  readonly protocol: 'acp';
  /** The session to go on with. */
  readonly conversation?: string;
  /** Whether to grant its requests for permission. */
  readonly allowsTools: boolean;
}

/** What a dialogue is given of its agent. */
export interface AgentLine {
  /** The text of the launch's `stdin`. */
  readonly prompt: string;
  readonly cwd: string;
  /** Writes one line of JSON. */
  send(message: JsonObject): void;
  /** Gives the agent's reader an event of the keeper's own. */
  note(event: JsonObject): void;
  /** Closes the agent's standard input, which asks it to exit. */
  hangUp(): void;
  /** The message is now part of the agent's conversation. */
  taken(id: number): void;
}

/** The keeper's side of one conversation. It begins when it is made. */
export interface Dialogue {
  /** Each event that the agent prints. */
  hear(event: JsonObject): void;
  /** Called again and again with the messages not yet taken. False means that it can no longer pass any on. */
  offer(messages: readonly InboxMessage[]): boolean;
  /** The agent has exited. */
  end(): void;
}
