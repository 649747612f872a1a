import './decision.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Span } from '../../../../src/services/review/change.ts';
import type { Review, ReviewRound } from '../../../../src/services/review/review.ts';
import { ApiError } from '../../api/client.ts';
import { useCan } from '../../api/session.ts';
import { Notice } from '../../components/States.tsx';
import { type Jump, useReviewing } from '../context.ts';
import { unsentComments, useDraft } from '../drafts.ts';
import { Choices } from './Choices.tsx';
import { Standing } from './Standing.tsx';
import { useDecide } from './use-decide.ts';
import { useHandover } from './use-handover.ts';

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
  const { drafts, candidate } = useReviewing();
  const draft = useDraft(drafts, (whole) => whole);
  const decide = useDecide(review, round);
  const isDecidable = useCan('run') && review.state === 'open' && round.number === review.rounds.length;
  const bar = useRef<HTMLElement>(null);
  const [tried, setTried] = useState(0);
  const refused = decide.error ? review.rounds[tried - 1] : undefined;
  const movedTo = refused?.outdated && round.number > tried ? round.number : undefined;
  const isNew = useHandover(bar, `${round.number} ${isDecidable}`, movedTo);
  const typed = [...Object.values(draft.feedback), ...Object.values(draft.completion)].filter((text) => text.trim());
  const comments = unsentComments(draft);
  const showLatest = (): void => {
    // Only a round that the reader decided, or meant to approve, may be taken as read.
    onSpan({ from: Math.min(review.rounds.at(-1)?.compareFrom ?? 0, round.number), to: review.rounds.length });
    scrollTo(0, 0);
  };
  // A reader whose decision was refused has finished with the round, so the one that replaces it interrupts nothing.
  const followed = useRef(0);
  useEffect(() => {
    if (!refused?.outdated || review.rounds.length === tried || followed.current === tried) return;
    followed.current = tried;
    showLatest();
  });
  return (
    <section ref={bar} className="decision" aria-label="Decision" tabIndex={-1} data-docked={hasEvidence}>
      {decide.error && <Failure error={decide.error} round={refused} />}
      {decide.data?.warning && <Notice tone="warning">The run stays queued: {decide.data.warning}</Notice>}
      {isDecidable && candidate && (
        <p className="small" role="status">
          Either decision chooses{' '}
          <strong className="verbatim">
            candidate {candidate.number}, {candidate.name}
          </strong>
          .
        </p>
      )}
      {isDecidable ? (
        <Choices
          key={round.number}
          review={review}
          draft={draft}
          isBusy={decide.isPending || !isReady || isNew}
          hasEvidence={hasEvidence}
          decide={(verdict) => {
            setTried(round.number);
            decide.mutate(verdict);
          }}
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
            onMoveOn={() => {
              decide.reset();
              showLatest();
            }}
          />
        </>
      )}
    </section>
  );
}

function Failure({ error, round }: { error: Error; round?: ReviewRound }): ReactNode {
  const status = error instanceof ApiError ? error.status : 0;
  if (status >= 400 && status < 500) {
    const outdated = round?.outdated && `after round ${round.number} opened, ${round.outdated}.`;
    return (
      <Notice tone="danger">
        <strong>Nothing was decided:</strong> <span className="verbatim">{outdated ?? error.message}</span>
      </Notice>
    );
  }
  // After any other fault, the decision may well have been stored.
  return !(round?.decision && status === 0) && <Notice tone="danger">{error.message}</Notice>;
}
