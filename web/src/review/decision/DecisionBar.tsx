import './decision.css';
import type { ReactNode } from 'react';
import type { Span } from '../../../../src/engine/review/change.ts';
import type { Review, ReviewRound } from '../../../../src/engine/review/review.ts';
import { ApiError } from '../../api/client.ts';
import { useCan } from '../../api/session.ts';
import { Notice } from '../../components/States.tsx';
import { type Jump, useReviewing } from '../context.ts';
import { unsentComments, useDraft } from '../drafts.ts';
import { Choices } from './Choices.tsx';
import { Standing } from './Standing.tsx';
import { useDecide } from './use-decide.ts';

interface DecisionBarProps {
  readonly review: Review;
  readonly round: ReviewRound;
  /** The evidence has arrived, or failed to. */
  readonly isReady: boolean;
  readonly hasEvidence: boolean;
  readonly onSpan: (span: Span) => void;
  readonly onJump: (jump: Jump) => void;
}

/** Stays at the foot of the screen, so that a decision is always one key or one press away. */
export function DecisionBar({ review, round, isReady, hasEvidence, onSpan, onJump }: DecisionBarProps): ReactNode {
  const { drafts } = useReviewing();
  const draft = useDraft(drafts, (whole) => whole);
  const decide = useDecide(review, round);
  const isDecidable = useCan('run') && review.state === 'open' && round.number === review.rounds.length;
  const typed = [...Object.values(draft.feedback), ...Object.values(draft.completion)].filter((text) => text.trim());
  const comments = unsentComments(draft);
  const moveOn = (span: Span): void => {
    decide.reset();
    onSpan(span);
  };
  return (
    <section className="decision" aria-label="Decision" data-docked={hasEvidence}>
      {decide.error && (
        <Notice tone="danger">
          {isRefusal(decide.error) && <strong>Nothing was decided: </strong>}
          {decide.error.message}
        </Notice>
      )}
      {decide.data?.warning && <Notice tone="warning">The run stays queued: {decide.data.warning}</Notice>}
      {isDecidable ? (
        <Choices
          review={review}
          draft={draft}
          isBusy={decide.isPending || !isReady}
          hasEvidence={hasEvidence}
          decide={decide.mutate}
          onJump={onJump}
        />
      ) : (
        <>
          {typed.length > 0 && (
            <textarea className="kept" aria-label="What you wrote" readOnly value={typed.join('\n')} />
          )}
          <Standing
            review={review}
            round={round}
            hasDraft={typed.length + comments.length > 0}
            outcome={decide.data}
            onSpan={moveOn}
          />
        </>
      )}
    </section>
  );
}

/** After any other fault, the decision may well have been stored. */
function isRefusal(error: Error): boolean {
  return error instanceof ApiError && error.status >= 400 && error.status < 500;
}
