import type { ReactNode } from 'react';
import type { ReviewRound } from '../../../src/services/review/review.ts';
import { counted } from '../format/numbers.ts';

const OPEN_UP_TO = 5;

/** The commits that were made since the first agent began. A push publishes each of them. */
export function Commits({ commits }: Pick<ReviewRound, 'commits'>): ReactNode {
  if (commits.length === 0) return null;
  const hasSeveralCheckouts = new Set(commits.map(({ checkout }) => checkout)).size > 1;
  return (
    <details className="commits" open={commits.length <= OPEN_UP_TO}>
      <summary>{counted(commits.length, 'commit')} since the start of the work</summary>
      <ul className="plain-list">
        {commits.map(({ checkout, hash, subject, author }) => (
          <li key={checkout + hash} className="verbatim">
            <code>{hash.slice(0, 8)}</code> <bdi>{subject}</bdi>{' '}
            <span className="muted">
              · {author}
              {hasSeveralCheckouts && ` · ${checkout}`}
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}
