import './steps.css';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Attempt, Node } from '../../../../src/api/schemas/nodes.ts';
import { Limited } from '../../components/Limited.tsx';
import { StatusIcon } from '../../components/Status.tsx';
import { Duration } from '../../components/Time.tsx';
import { isFailure } from '../nodes.ts';

const BATCH = 12;

interface AttemptsProps {
  readonly node: Node;
  readonly shown: Attempt;
  /** The link to the latest attempt names none, so that it moves on to each new one. */
  readonly linkTo: (attempt?: number) => string;
}

/** Every attempt of a step, by the round that it worked towards. */
export function Attempts({ node, shown, linkTo }: AttemptsProps): ReactNode {
  const { attempts, interrupted } = node;
  const iterations = [...new Set(attempts.map((attempt) => attempt.iteration))];
  const latest = attempts.at(-1);
  const notable = (among: readonly Attempt[]): Attempt[] => [
    ...among.filter(({ statusLabel }) => isFailure(statusLabel)),
    ...among.slice(-3),
    ...attempts.slice(Math.max(0, shown.number - 2), shown.number + 1),
  ];
  return (
    <nav className="attempts" aria-label="Attempts">
      {iterations.map((iteration) => {
        const ofRound = attempts.filter((attempt) => attempt.iteration === iteration);
        return (
          <div key={iteration} className="attempts-round">
            <span className="muted small">{iterations.length > 1 ? `Round ${iteration + 1}` : 'Attempts'}</span>
            <Limited items={ofRound} batch={BATCH} notable={notable(ofRound)} className="row wrap">
              {(attempt) => (
                <li key={attempt.number}>
                  <Link
                    className="chip"
                    replace
                    to={linkTo(attempt === latest ? undefined : attempt.number)}
                    aria-current={attempt === shown || undefined}
                    title={attempt.exitCode === undefined ? undefined : `Exit code ${attempt.exitCode}`}
                  >
                    <StatusIcon
                      status={interrupted && attempt.statusLabel === 'running' ? 'interrupted' : attempt.statusLabel}
                    />
                    Attempt {attempt.number}
                    <span className="muted">
                      <Duration from={attempt.startedAt} to={attempt.finishedAt} ms={attempt.durationMs} />
                    </span>
                  </Link>
                </li>
              )}
            </Limited>
          </div>
        );
      })}
    </nav>
  );
}
