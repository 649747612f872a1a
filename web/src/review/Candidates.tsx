import './candidates.css';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { titleOfCheck } from '../../../src/run/judgement.ts';
import type { CandidateView } from '../../../src/run/views/candidates-view.ts';
import { describeCheck } from '../../../src/run/views/checks-view.ts';
import type { Change } from '../../../src/services/review/change.ts';
import type { ReviewRound } from '../../../src/services/review/review.ts';
import { Button } from '../components/Button.tsx';
import { StatusIcon } from '../components/Status.tsx';
import { counted } from '../format/numbers.ts';
import { formatDuration } from '../format/time.ts';
import { Usage } from '../usage/Usage.tsx';
import { ICONS } from './Checks.tsx';
import { reviewRoute, useReviewing } from './context.ts';
import { useRecorded } from './queries.ts';

/** The candidate whose files the page shows, if the round has any. */
export function useCandidate(round: ReviewRound | undefined): CandidateView | undefined {
  const [query] = useSearchParams();
  const all = round?.candidates ?? [];
  return (
    all[Number(query.get('candidate')) - 1] ??
    all.find(({ isChosen }) => isChosen) ??
    all.find(({ error }) => error === undefined) ??
    all[0]
  );
}

export function Candidates({ candidates }: { candidates: readonly CandidateView[] }): ReactNode {
  return (
    <section className="candidates" aria-label="Candidates">
      {candidates.map((candidate) => (
        <Candidate key={candidate.number} candidate={candidate} />
      ))}
    </section>
  );
}

function Candidate({ candidate }: { candidate: CandidateView }): ReactNode {
  const { number, name, error, isChosen, checks, durationMs, usage } = candidate;
  const reviewing = useReviewing();
  const [query, setQuery] = useSearchParams();
  const isShown = reviewing.candidate?.number === number;
  const change = useRecorded<Change>(reviewRoute({ ...reviewing, candidate }, 'change', { to: reviewing.span.to }));
  const files = change.data?.files.filter(({ origin }) => origin === 'tree');
  const total = (side: 'added' | 'removed'): number => files?.reduce((sum, file) => sum + file[side], 0) ?? 0;
  return (
    <article className="card" aria-label={`Candidate ${number}`} aria-current={isShown}>
      <h3 className="row wrap">
        <StatusIcon status={error === undefined ? 'succeeded' : 'failed'} />
        <span className="verbatim">
          {number}. {name}
        </span>
        {isChosen && <span className="muted small">chosen</span>}
      </h3>
      {error && <p className="verbatim small">It did not pass: {error}</p>}
      <p className="row wrap muted">
        {files && `${counted(files.length, 'file')}, +${total('added')} −${total('removed')} · `}
        {formatDuration(durationMs)}
        <Usage of={usage} />
      </p>
      <ul className="plain-list">
        {checks
          .flatMap(({ results }) => results)
          .map((check, index) => (
            <li key={index} className="row wrap small">
              <StatusIcon status={ICONS[check.status]} />
              <span className="verbatim">{titleOfCheck(check)}</span>
              <span className="muted">{describeCheck(check)}</span>
            </li>
          ))}
      </ul>
      <Button
        aria-pressed={isShown}
        variant={isShown ? 'primary' : undefined}
        onClick={() => setQuery({ ...Object.fromEntries(query), candidate: `${number}` })}
      >
        {isShown ? 'Shown below' : 'Show this one'}
      </Button>
    </article>
  );
}
