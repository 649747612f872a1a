import { createContext, use } from 'react';
import type { PlacedFinding } from '../../../src/run/views/checks-view.ts';
import type { FileRef, Span } from '../../../src/services/review/change.ts';
import { type Query, withQuery } from '../api/client.ts';
import type { DraftStore } from './drafts.ts';

export type Layout = 'unified' | 'split';

/** What every part of one task's review shares. */
export interface Reviewing {
  /** The API path of the run that holds the task. */
  readonly runPath: string;
  readonly step: string;
  readonly span: Span;
  readonly drafts: DraftStore;
  readonly canComment: boolean;
  /** What critics have said of the files of the round that is shown. */
  readonly findings: readonly PlacedFinding[];
}

export const ReviewingContext = createContext<Reviewing | undefined>(undefined);

export function useReviewing(): Reviewing {
  const reviewing = use(ReviewingContext);
  if (!reviewing) throw new Error('this belongs inside a review');
  return reviewing;
}

export function reviewRoute(
  { runPath, step }: Pick<Reviewing, 'runPath' | 'step'>,
  route: string,
  query: Query,
): string {
  return withQuery(`${runPath}/reviews/${route}`, { step, ...query });
}

export function contentRoute(
  reviewing: Reviewing,
  { origin, source, path }: FileRef,
  round: number,
  tail?: number,
): string {
  return reviewRoute(reviewing, 'content', { round, origin, source, path, tail });
}

/** A request to bring a file, or one comment in it, into view. Each is a new object. */
export interface Jump {
  readonly file: string;
  readonly thread?: string;
}
