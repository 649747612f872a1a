import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Attempt, AttemptContents, Node } from '../../../../src/api/schemas/nodes.ts';
import type { SubRuns } from '../../../../src/api/schemas/runs.ts';
import { segments } from '../../api/client.ts';
import { childRunPath } from '../../api/paths.ts';
import { useLive } from '../../api/queries.ts';
import { Limited } from '../../components/Limited.tsx';
import { StatusIcon, shownStatus } from '../../components/Status.tsx';
import { useRun } from '../context.ts';
import { isFailure, stepLink } from '../nodes.ts';

/** The child runs that an attempt called, or the items that it went through. */
export function Inside({ node, attempt }: { node: Node; attempt: Attempt }): ReactNode {
  const { path } = useRun();
  const isCommand = node.step.kind === 'run' || node.step.kind === 'exec';
  const route = segments`/steps/${node.nodeId}/attempts/${attempt.number}`;
  const { subRuns = [], items = [] } = useLive<AttemptContents>(isCommand ? undefined : path + route).data ?? {};
  return (
    <>
      {subRuns.length > 0 && <ChildRuns subRuns={subRuns} isRunning={node.statusLabel === 'running'} />}
      {items.length > 0 && <LoopItems items={items} />}
    </>
  );
}

function ChildRuns({ subRuns, isRunning }: Pick<AttemptContents, 'subRuns'> & { isRunning: boolean }): ReactNode {
  const { path, rootPath } = useRun();
  const { data } = useLive<SubRuns>(`${path}/sub-dag-runs`, { everyMs: isRunning ? 1000 : undefined });
  const statuses = new Map(data?.subRuns.map((child) => [child.dagRunId, shownStatus(child)]));
  const notable = subRuns.filter(({ dagRunId, carriedOnBy }) => carriedOnBy || isFailure(statuses.get(dagRunId)));
  return (
    <nav aria-label="Child runs" className="picker boxed">
      <Limited items={subRuns} notable={notable}>
        {({ dagRunId, dagName, params, carriedOnBy }) => (
          <li key={dagRunId}>
            <Link to={childRunPath(rootPath, dagRunId)}>
              <StatusIcon status={carriedOnBy ? 'retried' : (statuses.get(dagRunId) ?? 'not_started')} />
              <span className="truncate">{dagName}</span>
              <code className="grow truncate muted">{params || dagRunId}</code>
              {carriedOnBy && <span className="muted small">went on in attempt {carriedOnBy}</span>}
            </Link>
          </li>
        )}
      </Limited>
    </nav>
  );
}

function LoopItems({ items }: Pick<AttemptContents, 'items'>): ReactNode {
  const { path, run } = useRun();
  const notable = items.filter(({ steps }) => steps.some(({ statusLabel }) => isFailure(statusLabel)));
  return (
    <nav aria-label="Items">
      <Limited items={items} notable={notable} className="attempts">
        {({ index, key, steps }) => (
          <li key={index} className="attempts-round">
            <span className="muted small truncate" title={key}>
              {key === String(index) ? `Item ${key}` : key}
            </span>
            <span className="row wrap">
              {steps.length === 0 && <span className="muted small">Not started</span>}
              {steps.map(({ name, nodeId, statusLabel, attempt }) => {
                const label = (
                  <>
                    <StatusIcon status={run.interrupted && statusLabel === 'running' ? 'interrupted' : statusLabel} />
                    {name}
                  </>
                );
                return nodeId && statusLabel !== 'not_started' ? (
                  <Link key={name} className="chip" to={stepLink(path, nodeId, attempt)}>
                    {label}
                  </Link>
                ) : (
                  <span key={name} className="chip">
                    {label}
                  </span>
                );
              })}
            </span>
          </li>
        )}
      </Limited>
    </nav>
  );
}
