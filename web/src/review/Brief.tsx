import type { ReactNode } from 'react';
import type { Review, ReviewRound } from '../../../src/services/review/review.ts';
import { Badge } from '../components/Badge.tsx';
import { Markdown } from '../components/Markdown.tsx';
import { Ago } from '../components/Time.tsx';
import { Usage } from '../usage/Usage.tsx';

export function titleOf({ kind, title, child }: Review): string {
  const own = kind === 'question' ? 'The agent has a question' : title;
  return child ? `${child.name} › ${own}` : own;
}

/** What is asked, in which round, and beside it what was said before. */
export function Brief({
  review,
  round,
  children,
}: {
  review: Review;
  round: ReviewRound;
  children: ReactNode;
}): ReactNode {
  const isOpen = review.state === 'open' && round.number === review.rounds.length;
  return (
    <div className="brief card">
      <section className="stack" aria-label="Prompt">
        <header className="row wrap">
          <h2 className="verbatim">{titleOf(review)}</h2>
          <Badge tone={isOpen ? 'accent' : 'neutral'}>
            {review.kind === 'question' ? 'Question' : 'Round'} {round.number}
          </Badge>
          {round.outdated && <Badge tone="warning">Outdated</Badge>}
          <span className="muted small">
            opened <Ago at={round.openedAt} />
            {isOpen && review.expiresAt && `, expires ${new Date(review.expiresAt).toLocaleString()}`}
          </span>
          <span className="small">
            <Usage of={round.usage} />
          </span>
        </header>
        <Markdown text={round.prompt || 'This step waits for your approval.'} breaks />
      </section>
      {children}
    </div>
  );
}
