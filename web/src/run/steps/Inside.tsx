import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Node } from '../../../../src/http/schemas/nodes.ts';
import type { SubRuns } from '../../../../src/http/schemas/runs.ts';
import { childRunPath } from '../../api/paths.ts';
import { useLive } from '../../api/queries.ts';
import { Limited } from '../../components/Limited.tsx';
import { StatusIcon, shownStatus } from '../../components/Status.tsx';
import { useRun } from '../context.ts';
import { stepLink } from '../nodes.ts';

export function ChildRuns({ node }: { node: Node }): ReactNode {
  const { path, rootPath } = useRun();
  const children = [...(node.subRunsRepeated ?? []), ...(node.subRuns ?? [])];
  const { data } = useLive<SubRuns>(children.length > 0 ? `${path}/sub-dag-runs` : undefined, {
    everyMs: node.statusLabel === 'running' ? 1000 : undefined,
  });
  if (children.length === 0) return null;
  const statuses = new Map(data?.subRuns.map((child) => [child.dagRunId, shownStatus(child)]));
  return (
    <nav aria-label="Child runs" className="picker boxed">
      <Limited items={children}>
        {({ dagRunId, dagName, params }) => (
          <li key={dagRunId}>
            <Link to={childRunPath(rootPath, dagRunId)}>
              <StatusIcon status={statuses.get(dagRunId) ?? 'not_started'} />
              <span className="truncate">{dagName}</span>
              <code className="grow truncate muted">{params || dagRunId}</code>
            </Link>
          </li>
        )}
      </Limited>
    </nav>
  );
}

/** The items of a `foreach`, each with its own steps. */
export function LoopItems({ node }: { node: Node }): ReactNode {
  const { path, run } = useRun();
  if (!node.loopItems) return null;
  const nodes = new Map(run.loopNodes.map((inner) => [inner.nodeId, inner]));
  return (
    <nav aria-label="Items">
      <Limited items={node.loopItems} className="attempts">
        {({ index, key, nodeIds }) => (
          <li key={index} className="attempts-round">
            <span className="muted small truncate" title={key}>
              {key === String(index) ? `Item ${key}` : key}
            </span>
            <span className="row wrap">
              {nodeIds.length === 0 && <span className="muted small">Not started</span>}
              {nodeIds.map((id) => (
                <Link key={id} className="chip" to={stepLink(path, id)}>
                  <StatusIcon status={shownStatus(nodes.get(id))} />
                  {nodes.get(id)?.step.name}
                </Link>
              ))}
            </span>
          </li>
        )}
      </Limited>
    </nav>
  );
}
