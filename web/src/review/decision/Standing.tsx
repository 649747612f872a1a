import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Review, ReviewRound } from '../../../../src/services/review/review.ts';
import { Button } from '../../components/Button.tsx';
import type { Outcome } from './use-decide.ts';

interface StandingProps {
  readonly review: Review;
  readonly round: ReviewRound;
  readonly hasDraft: boolean;
  /** Of the decision that the reader has just made. */
  readonly outcome?: Outcome;
  readonly onMoveOn: () => void;
}

/** Stands where the buttons would, and says why this round cannot be decided. */
export function Standing({ review, round, hasDraft, outcome, onMoveOn }: StandingProps): ReactNode {
  const latest = review.rounds.length;
  const noun = review.kind === 'question' ? 'question' : 'round';
  return (
    <div className="row wrap standing" role="status">
      <p className="grow verbatim">
        <strong>{outcome && !round.decision ? 'Your decision is recorded.' : headline(review, round)}</strong>{' '}
        {hasDraft && 'What you wrote is kept.'}
        {outcome?.isLast && !round.outdated && round.number === latest && 'Nothing else is waiting for review.'}
      </p>
      {round.number < latest ? (
        <Button variant="primary" icon={ArrowRight} onClick={onMoveOn}>
          Go to {noun} {latest}
        </Button>
      ) : (
        <Link className="button" to="/">
          Back to Cockpit
        </Link>
      )}
    </div>
  );
}

function headline(review: Review, { number, decision, outdated, outdatedBy }: ReviewRound): string {
  const { kind, state, rounds, pushBack, gitWorkspace } = review;
  if (outdated) {
    const next =
      number < rounds.length
        ? ` Round ${rounds.length} has replaced it.`
        : state === 'closed'
          ? ''
          : outdatedBy === 'returned'
            ? ' The work is being redone.'
            : ' A new round is opening.';
    if (outdatedBy) return `Round ${number} was approved, but ${outdated}.${next}`;
    return `Round ${number} is outdated, because the ${gitWorkspace ? 'workspace' : 'checkout'} has changed.${next}`;
  }
  if (number < rounds.length) {
    return kind === 'question'
      ? 'The agent has asked another question.'
      : `Round ${rounds.length} has replaced round ${number}.`;
  }
  if (state === 'open') return 'Your role lets you read this review, but not decide it.';
  if (decision?.kind === 'rejected') return `${decision.by} rejected this.`;
  if (decision?.kind === 'completed' && (state === 'closed' || kind === 'question')) {
    return `${decision.by} ${{ task: 'completed', approval: 'approved', question: 'answered' }[kind]} this.`;
  }
  if (state === 'closed') return 'This no longer waits for a decision.';
  if (decision?.kind !== 'pushed-back') return 'This work is being redone.';
  const from = decision.fromRound ? ` with the files of round ${decision.fromRound}` : '';
  return `${decision.by} sent this back to ${pushBack?.rewindTo}${from}, and the work is being redone.`;
}
