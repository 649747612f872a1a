import { useSyncExternalStore } from 'react';
import type { LineComment } from '../../../src/services/review/comments/line-comments.ts';
import type { FormValues } from '../components/form-values.ts';

export interface DraftComment extends LineComment {
  readonly id: string;
  /** The key of its file, and the round whose lines it counts. */
  readonly file: string;
  readonly round: number;
  /** Present if it is to be remembered: the path that the lesson is for, or empty for everywhere. */
  readonly lessonScope?: string;
}

/** What a reviewer has done on one task and not yet sent. */
export interface Draft {
  readonly completion: FormValues;
  readonly feedback: FormValues;
  /** The same for the note as a comment's `lessonScope`. */
  readonly lessonScope?: string;
  readonly comments: readonly DraftComment[];
  /** The hash that each file had when it was marked as viewed, by its key. */
  readonly viewed: Readonly<Record<string, string>>;
  /** The comment that is being written. */
  readonly editing?: string;
  /** The last round whose decision is known not to have delivered this draft. */
  readonly checkedRound: number;
}

export const EMPTY_DRAFT: Draft = {
  completion: {},
  feedback: {},
  lessonScope: undefined,
  comments: [],
  viewed: {},
  checkedRound: 0,
};

/** A draft that is kept in the browser, and is the same in each of its tabs. */
export class DraftStore {
  private readonly listeners = new Set<() => void>();
  draft: Draft;

  constructor(private readonly key: string) {
    this.draft = this.stored();
  }

  update(change: (draft: Draft) => Partial<Draft>): void {
    this.draft = { ...this.draft, ...change(this.draft) };
    try {
      if (isBlank(this.draft)) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify(this.draft));
    } catch {
      // Storage is full or forbidden. The draft lasts as long as the page.
    }
    for (const listener of this.listeners) listener();
  }

  /** Opens a comment for writing, or none. One that was left empty goes. */
  edit(id?: string, added?: DraftComment): void {
    this.update(({ comments }) => ({
      editing: id,
      comments: [...comments.filter((each) => each.id === id || each.text.trim() !== ''), ...(added ? [added] : [])],
    }));
  }

  change(id: string, fields: Partial<DraftComment>): void {
    this.update(({ comments }) => ({
      comments: comments.map((each) => (each.id === id ? { ...each, ...fields } : each)),
    }));
  }

  remove(id: string): void {
    this.update(({ comments }) => ({ comments: comments.filter((each) => each.id !== id) }));
  }

  forget(): void {
    this.update(() => EMPTY_DRAFT);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    if (this.listeners.size === 0) addEventListener('storage', this.onStorage);
    this.listeners.add(listener);
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size === 0) removeEventListener('storage', this.onStorage);
    };
  };

  private readonly onStorage = (event: StorageEvent): void => {
    if (event.key !== this.key) return;
    this.draft = this.stored();
    for (const listener of this.listeners) listener();
  };

  private stored(): Draft {
    try {
      return { ...EMPTY_DRAFT, ...JSON.parse(localStorage.getItem(this.key) ?? '{}') };
    } catch {
      return EMPTY_DRAFT;
    }
  }
}

function isBlank({ completion, feedback, comments, viewed }: Draft): boolean {
  return [completion, feedback, comments, viewed].every((part) => Object.keys(part).length === 0);
}

/** Renders again only when what `select` returns is another value, so typing does not redraw the diffs. */
export function useDraft<T>(store: DraftStore, select: (draft: Draft) => T): T {
  return useSyncExternalStore(store.subscribe, () => select(store.draft));
}

/** The comments that a push-back would carry, in the order of their files and lines. */
export function unsentComments({ comments }: Draft): DraftComment[] {
  return comments
    .filter(({ text }) => text.trim() !== '')
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}
