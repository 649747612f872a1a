import { createContext, use } from 'react';
import type { CandidateView } from '../../../src/run/views/candidates-view.ts';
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
  /** The one of the round's candidates that is shown, and that a decision chooses. */
  readonly candidate?: CandidateView;
  readonly drafts: DraftStore;
  readonly canComment: boolean;
  /** A push-back can keep lessons, since the run has a workspace. */
  readonly keepsLessons: boolean;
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
  { runPath, step, candidate }: Pick<Reviewing, 'runPath' | 'step' | 'candidate'>,
  route: string,
  query: Query,
): string {
  return withQuery(`${runPath}/reviews/${route}`, { step, candidate: candidate?.number, ...query });
}

export function contentRoute(
  reviewing: Reviewing,
  { origin, source, path }: FileRef,
  round: number,
  tail?: number,
): string {
  const candidate = round === reviewing.span.to ? reviewing.candidate : undefined;
  return reviewRoute({ ...reviewing, candidate }, 'content', { round, origin, source, path, tail });
}

/** A request to bring a file, or one comment in it, into view. Each is a new object. */
export interface Jump {
  readonly file: string;
  readonly thread?: string;
}
