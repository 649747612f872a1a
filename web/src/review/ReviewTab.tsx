import './review.css';
import { Inbox } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'react-router';
import type { Review } from '../../../src/services/review/review.ts';
import { withQuery } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Empty, Loaded, Loading, Notice } from '../components/States.tsx';
import { StatusIcon } from '../components/Status.tsx';
import { useRun } from '../run/context.ts';
import { titleOf } from './Brief.tsx';
import { TaskReview } from './TaskReview.tsx';

export function ReviewTab(): ReactNode {
  const { path } = useRun();
  const query = useLive<{ reviews: Review[] }>(`${path}/reviews`);
  // What was read on an earlier visit may be a round behind, and the first round that is shown stays.
  if (!query.isFetchedAfterMount) return <Loading />;
  return <Loaded query={query}>{({ reviews }) => <Reviews reviews={reviews} />}</Loaded>;
}

function idOf(review: Review): string {
  return JSON.stringify([review.child?.id, review.step]);
}

/** The task that the address names, or else the first that was open. No other takes its place unasked. */
function useChosen(reviews: readonly Review[]): Review | undefined {
  const [query] = useSearchParams();
  const [held, setHeld] = useState<Review>();
  const isNamed = ({ step, child }: Review): boolean =>
    step === query.get('step') &&
    (child?.id ?? null) === (query.get('child') ?? (reviews.every((each) => each.child) ? child?.id : null));
  const live = reviews.find(isNamed) ?? (held ? reviews.find((each) => idOf(each) === idOf(held)) : reviews[0]);
  if (live && live !== held) setHeld(live);
  // A child run is listed only while it waits.
  return live ?? (held && { ...held, state: 'closed' });
}

function Reviews({ reviews }: { reviews: readonly Review[] }): ReactNode {
  const chosen = useChosen(reviews);
  const { state } = useLocation();
  if (!chosen) {
    return (
      <Empty icon={Inbox} title="Nothing to review">
        <p>A human task, an approval or an agent’s question shows here as soon as the run reaches it.</p>
      </Empty>
    );
  }
  return (
    <div className="review">
      {typeof state?.decided === 'string' && chosen.state === 'open' && <Notice tone="success">{state.decided}</Notice>}
      {reviews.some((review) => idOf(review) !== idOf(chosen)) && (
        <nav className="review-tasks" aria-label="Tasks">
          {reviews.map((review) => (
            <Link
              key={idOf(review)}
              className="button"
              to={withQuery('', { step: review.step, child: review.child?.id })}
              aria-current={idOf(review) === idOf(chosen)}
            >
              <StatusIcon status={statusOf(review)} />
              <span className="truncate">{titleOf(review)}</span>
            </Link>
          ))}
        </nav>
      )}
      <TaskReview key={idOf(chosen)} review={chosen} />
    </div>
  );
}

function statusOf({ state, rounds }: Review): string {
  if (state !== 'closed') return state === 'open' ? 'waiting' : 'not_started';
  const kind = rounds.at(-1)?.decision?.kind;
  return kind === 'completed' || kind === 'rejected' ? kind : 'aborted';
}
