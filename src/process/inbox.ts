import { tryParseJson } from '../values/json.ts';
import type { Files } from './files.ts';

// Messages reach a launch through two files, so that any later engine can take the place of the one that made it. The
// engine keeps the pending messages in one, and the keeper keeps the ids of those that the agent took in the other.

export interface InboxMessage {
  readonly id: number;
  readonly text: string;
}

/** How often each side looks for the other's news. */
export const INBOX_POLL_MS = 200;

export class InboxFiles {
  private readonly takenPath: string;

  constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {
    this.takenPath = `${path}.taken`;
  }

  post(messages: readonly InboxMessage[]): void {
    this.files.replace(this.path, JSON.stringify(messages), { flush: false });
  }

  posted(): InboxMessage[] {
    return this.list(this.path);
  }

  noteTaken(ids: readonly number[]): void {
    this.files.replace(this.takenPath, JSON.stringify(ids));
  }

  taken(): number[] {
    return this.list(this.takenPath);
  }

  remove(): void {
    for (const path of [this.path, this.takenPath]) this.files.remove(path);
  }

  private list<Item>(path: string): Item[] {
    const items = this.files.exists(path) && tryParseJson(String(this.files.read(path)));
    return Array.isArray(items) ? (items as Item[]) : [];
  }
}
