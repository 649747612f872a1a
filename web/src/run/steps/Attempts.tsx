import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Attempt, Node } from '../../../../src/http/schemas/nodes.ts';
import { Limited } from '../../components/Limited.tsx';
import { StatusIcon } from '../../components/Status.tsx';
import { Duration } from '../../components/Time.tsx';
import { useRun } from '../context.ts';
import { stepLink } from '../nodes.ts';

/** An attempt that exited well but did not end its loop is not shown as a success. */
function statusOf({ attempts, limitReached, interrupted }: Node, { number, outcome, repeatIndex }: Attempt): string {
  const next = attempts[number];
  const repeated = next ? next.repeatIndex > repeatIndex : limitReached;
  return outcome === 'succeeded' && repeated ? 'repeated' : (outcome ?? (interrupted ? 'interrupted' : 'running'));
}

/** Every attempt of a step, by the round that it worked towards. Each leads to its own log. */
export function Attempts({ node, shown }: { node: Node; shown: Attempt }): ReactNode {
  const { path } = useRun();
  const iterations = [...new Set(node.attempts.map((attempt) => attempt.iteration))];
  const latest = node.attempts.at(-1);
  return (
    <nav className="attempts" aria-label="Attempts">
      {iterations.map((iteration) => (
        <div key={iteration} className="attempts-round">
          <span className="muted small">{iterations.length > 1 ? `Round ${iteration + 1}` : 'Attempts'}</span>
          <Limited items={node.attempts.filter((attempt) => attempt.iteration === iteration)} className="row wrap">
            {(attempt) => (
              <li key={attempt.number}>
                {/* The link to the latest names no attempt, so that it moves on to each new one. */}
                <Link
                  className="chip"
                  replace
                  to={stepLink(path, node.nodeId, attempt === latest ? undefined : attempt.number)}
                  aria-current={attempt === shown || undefined}
                  title={attempt.exitCode === undefined ? undefined : `Exit code ${attempt.exitCode}`}
                >
                  <StatusIcon status={statusOf(node, attempt)} />
                  Attempt {attempt.number}
                  <span className="muted">
                    <Duration from={attempt.startedAt} to={attempt.finishedAt} ms={attempt.durationMs} />
                  </span>
                </Link>
              </li>
            )}
          </Limited>
        </div>
      ))}
    </nav>
  );
}
