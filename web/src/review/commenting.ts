import { type KeyboardEvent, useMemo } from 'react';
import type { CriticFinding } from '../../../src/run/judgement.ts';
import type { PlacedFinding } from '../../../src/run/views/checks-view.ts';
import { keyOf, type PlacedComment, type ReviewFile } from '../../../src/services/review/change.ts';
import { quoteOf } from '../../../src/services/review/comments/line-comments.ts';
import { type Reviewing, useReviewing } from './context.ts';
import { useDraft } from './drafts.ts';

/** A comment in its place: one from an earlier round, a critic's findings on a line, or else a draft. */
export interface Thread {
  readonly id: string;
  /** Absent when it belongs to no line. */
  readonly first?: number;
  readonly count: number;
  readonly removed?: boolean;
  /** A draft's first line. A removed line's number holds only in the comparison that it was written in. */
  readonly quoted?: string;
  readonly earlier?: PlacedComment;
  readonly findings?: readonly PlacedFinding[];
}

export function findingId({ line = 0 }: Pick<CriticFinding, 'line'>): string {
  return `finding-${line}`;
}

export function earlierId({ round, index }: Pick<PlacedComment, 'round' | 'index'>): string {
  return `round-${round}-${index}`;
}

/** It stays the same array while a draft's text is typed. */
export function useThreads(file: ReviewFile): readonly Thread[] {
  const { drafts, span, findings } = useReviewing();
  const key = keyOf(file);
  const unsent = useDraft(drafts, ({ comments }) => {
    const own = comments.filter((comment) => comment.file === key && comment.round <= span.to);
    return JSON.stringify(
      own.map(({ id, line, quote, removed, round }): Thread => {
        return { id, first: round === span.to ? line : undefined, count: quote.length, removed, quoted: quote[0] };
      }),
    );
  });
  return useMemo(() => {
    const earlier = file.comments.map((each): Thread => {
      const { place, comment } = each;
      const count = place.isChanged || comment.removed ? 1 : comment.quote.length;
      return { id: earlierId(each), first: place.line, count, earlier: each };
    });
    const own = findings.filter((each) => file.origin === 'tree' && each.file === file.path);
    const found = [...new Set(own.map(({ line }) => line))].map((line): Thread => {
      const here = own.filter((each) => each.line === line);
      return { id: findingId({ line }), first: line, count: 1, findings: here };
    });
    return [...earlier, ...found, ...JSON.parse(unsent)];
  }, [file, findings, unsent]);
}

interface Target {
  readonly line: number;
  readonly removed?: boolean;
  /** Stretches the comment that is being written, or was last, to this line, if all between are at hand. */
  readonly extends?: boolean;
  readonly textAt: (line: number) => string | undefined;
}

export function commentOn({ drafts, span }: Reviewing, file: ReviewFile, target: Target): void {
  const { line, removed = false, textAt } = target;
  const own = drafts.draft.comments.filter(
    (each) => each.file === keyOf(file) && each.round === span.to && (each.removed ?? false) === removed,
  );
  const open = target.extends ? (own.find(({ id }) => id === drafts.draft.editing) ?? own.at(-1)) : undefined;
  if (open) {
    const [first, last] = [
      Math.min(open.line, line),
      Math.max(line, line < open.line ? open.line + open.quote.length - 1 : 0),
    ];
    const texts = Array.from({ length: last - first + 1 }, (_, offset) => textAt(first + offset));
    if (texts.every((text) => text !== undefined)) {
      drafts.change(open.id, { line: first, quote: texts.map(quoteOf) });
      drafts.edit(open.id);
      return;
    }
  }
  const existing = own.find((each) => each.line + each.quote.length - 1 === line);
  const id = existing?.id ?? `draft-${Date.now()}-${drafts.draft.comments.length}`;
  const quote = [quoteOf(textAt(line) ?? '')];
  const fresh = { id, file: keyOf(file), round: span.to, path: file.cited, line, removed, quote, text: '' };
  drafts.edit(id, existing ? undefined : fresh);
}

/** The arrow keys move between the comment buttons of a file, which Tab stops at only once. */
export function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !(event.target instanceof HTMLElement && event.target.dataset.anchor)) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-anchor]')];
  buttons[buttons.indexOf(event.target) + step]?.focus();
}
