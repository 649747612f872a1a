import { Ban, Check, CornerUpLeft, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { keyOf, type ReviewFile } from '../../../src/services/review/change.ts';
import { citationOf } from '../../../src/services/review/comments/line-comments.ts';
import type { Review, ReviewDecision, ReviewRound } from '../../../src/services/review/review.ts';
import { Badge } from '../components/Badge.tsx';
import { Ago } from '../components/Time.tsx';
import { counted } from '../format/numbers.ts';
import { earlierId } from './commenting.ts';
import { type Jump, useReviewing } from './context.ts';

interface HistoryProps {
  readonly review: Review;
  readonly files: readonly ReviewFile[];
  readonly onJump: (jump: Jump) => void;
}

/** What became of each round up to the one that is shown, the latest first and open. */
export function History(props: HistoryProps): ReactNode {
  const { span } = useReviewing();
  const rounds = props.review.rounds.slice(0, span.to).reverse();
  const ended = rounds.filter(({ decision, outdated }) => decision || outdated);
  if (ended.length === 0) return null;
  return (
    <section className="history" aria-label="Earlier feedback">
      {ended.map((round, index) => (
        <Fragment key={round.number}>
          {round.outdated && <Outdated round={round} />}
          {round.decision && <Decided {...props} round={round} decision={round.decision} isOpen={index === 0} />}
        </Fragment>
      ))}
    </section>
  );
}

function Outdated({ round }: { round: ReviewRound }): ReactNode {
  return (
    <details>
      <summary>
        <TriangleAlert />
        <span>
          Round {round.number} is <strong>outdated</strong>
          {round.decision && ', and its approval no longer holds'}
        </span>
      </summary>
      <p className="verbatim">
        After it {round.outdatedBy ? 'was approved' : 'opened'}, {round.outdated}.
      </p>
    </details>
  );
}

function Decided(props: HistoryProps & { round: ReviewRound; decision: ReviewDecision; isOpen: boolean }): ReactNode {
  const { review, files, onJump, round, decision, isOpen } = props;
  const { span } = useReviewing();
  const { kind, by, at, input, comments } = decision;
  const accepted = { task: 'completed', approval: 'approved', question: 'answered' }[review.kind];
  const verb = { completed: accepted, 'pushed-back': 'requested changes in', rejected: 'rejected' }[kind];
  const Icon = { completed: Check, 'pushed-back': CornerUpLeft, rejected: Ban }[kind];
  const form = kind === 'pushed-back' ? review.pushBack?.form : review.form;
  const said = Object.entries(input).filter(([, value]) => value !== '');
  return (
    <details open={isOpen}>
      <summary>
        <Icon data-kind={kind} />
        <span className="verbatim">
          <strong>{by}</strong> {verb} {review.kind === 'question' ? 'question' : 'round'} {round.number}
          {decision.fromRound && `, going back to round ${decision.fromRound}`}{' '}
          <span className="muted">
            · <Ago at={at} />
            {comments.length > 0 && ` · ${counted(comments.length, 'line comment')}`}
          </span>
        </span>
      </summary>
      {review.kind === 'question' && <p className="muted verbatim">{round.prompt}</p>}
      {said.map(([name, value]) => (
        <p key={name} className="verbatim">
          {(said.length > 1 || (name !== review.pushBack?.textField && review.kind !== 'question')) && (
            <span className="muted">{form?.properties[name]?.title ?? name}: </span>
          )}
          {typeof value === 'string' ? value : JSON.stringify(value)}
        </p>
      ))}
      {comments.length > 0 && (
        <ul className="plain-list cited">
          {comments.map((comment, index) => {
            const thread = earlierId({ round: round.number, index });
            const file = files.find((each) => each.comments.some((placed) => earlierId(placed) === thread));
            const place = file?.comments.find((placed) => earlierId(placed) === thread)?.place;
            return (
              <li key={thread}>
                {file ? (
                  <button
                    type="button"
                    className="link-button mono"
                    onClick={() => onJump({ file: keyOf(file), thread })}
                  >
                    {citationOf(comment)}
                  </button>
                ) : (
                  <span className="mono muted">{citationOf(comment)}</span>
                )}{' '}
                <span className="verbatim">{comment.text}</span>{' '}
                {round.number < span.to && place?.isChanged === false && (
                  <Badge tone="warning">{comment.removed ? 'Still removed' : 'Not changed'}</Badge>
                )}
              </li>
            );
          })}
        </ul>
      )}
    </details>
  );
}
