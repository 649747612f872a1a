import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { LogBytes } from '../../../../src/http/schemas/logs.ts';
import type { Attempt, Node } from '../../../../src/http/schemas/nodes.ts';
import { segments, withQuery } from '../../api/client.ts';
import { useLive } from '../../api/queries.ts';
import { formatBytes } from '../../format/numbers.ts';
import { LogView } from '../../log/LogView.tsx';
import { useRun } from '../context.ts';

function useSize(path: string | undefined, stream: string, attempt: Attempt): number {
  const probe = path && withQuery(`${path}/bytes`, { stream, attempt: attempt.number, length: 16 });
  return useLive<LogBytes>(probe, { everyMs: attempt.outcome ? undefined : 1000 }).data?.size ?? 0;
}

/**
 * One attempt's output. Unless a stream is chosen, it shows a coding agent's activity, or else stderr when that is all
 * there is or explains a failure.
 */
export function StepLog({ node, attempt }: { node: Node; attempt: Attempt }): ReactNode {
  const [params] = useSearchParams();
  const run = useRun();
  const path = run.path + segments`/steps/${node.nodeId}/log`;
  const sizes = { stdout: useSize(path, 'stdout', attempt), stderr: useSize(path, 'stderr', attempt) };
  const merged = node.stdout !== '' && node.stdout === node.stderr;
  const telling = !merged && sizes.stderr > 0 && (sizes.stdout === 0 || attempt.outcome === 'failed');
  const activity = useSize(node.step.action === 'harness.run' ? path : undefined, 'activity', attempt);
  const streams = { ...(activity > 0 && { activity }), ...(merged ? { stdout: sizes.stdout } : sizes) };
  const stream = params.get('stream') ?? (activity > 0 ? 'activity' : telling ? 'stderr' : 'stdout');
  return (
    <LogView path={path} choice={{ stream, attempt: attempt.number }}>
      {Object.keys(streams).length > 1 && (
        <nav className="streams" aria-label="Stream">
          {Object.entries(streams).map(([name, size]) => (
            <Link
              key={name}
              replace
              to={withQuery(`${run.path}/steps`, { ...Object.fromEntries(params), step: node.nodeId, stream: name })}
              aria-current={name === stream || undefined}
            >
              {name} {size > 0 && <span className="muted small">{formatBytes(size)}</span>}
            </Link>
          ))}
        </nav>
      )}
    </LogView>
  );
}
