import type { ReactNode } from 'react';
import { Link, useNavigate, useSearchParams } from 'react-router';
import type { Attempt, Node } from '../../../../src/api/schemas/nodes.ts';
import { segments, withQuery } from '../../api/client.ts';
import { formatBytes } from '../../format/numbers.ts';
import { LogView } from '../../log/LogView.tsx';
import { useStreamSize } from '../../log/streams.ts';
import { useRun } from '../context.ts';

/**
 * One attempt's output. Unless a stream is chosen, it shows a coding agent's activity, or else stderr when that is all
 * there is or explains a failure.
 */
export function StepLog({ node, attempt }: { node: Node; attempt: Attempt }): ReactNode {
  const [params] = useSearchParams();
  const navigate = useNavigate();
  const { path } = useRun();
  const source = { path: path + segments`/steps/${node.nodeId}/log`, attempt: attempt.number };
  const [stdout, stderr] = [useStreamSize(source, 'stdout'), useStreamSize(source, 'stderr')];
  const activity = useStreamSize(node.step.action === 'harness.run' ? source : undefined, 'activity');
  const merged = node.stdout !== '' && node.stdout === node.stderr;
  const telling = !merged && stderr > 0 && (stdout === 0 || attempt.outcome === 'failed');
  const sizes = { ...(activity > 0 && { activity }), stdout, ...(!merged && { stderr }) };
  const stream = params.get('stream') ?? (activity > 0 ? 'activity' : telling ? 'stderr' : 'stdout');
  const linkTo = (name: string): string =>
    withQuery(`${path}/steps`, { ...Object.fromEntries(params), step: node.nodeId, stream: name });
  return (
    <LogView
      source={source}
      sizes={sizes}
      stream={stream}
      onStream={(name) => navigate(linkTo(name), { replace: true })}
    >
      {Object.keys(sizes).length > 1 && (
        <nav className="streams" aria-label="Stream">
          {Object.entries(sizes).map(([name, size]) => (
            <Link key={name} replace to={linkTo(name)} aria-current={name === stream || undefined}>
              {name} {size > 0 && <span className="muted small">{formatBytes(size)}</span>}
            </Link>
          ))}
        </nav>
      )}
    </LogView>
  );
}
