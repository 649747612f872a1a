import { RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Node } from '../../../../src/http/schemas/nodes.ts';
import type { RetryRequest } from '../../../../src/http/schemas/requests.ts';
import { send } from '../../api/client.ts';
import { useCan } from '../../api/session.ts';
import { Button } from '../../components/Button.tsx';
import { Confirm } from '../../components/Confirm.tsx';
import { useRun } from '../context.ts';
import { isActive } from '../nodes.ts';

export function RetryStep({ node }: { node: Node }): ReactNode {
  const { run, path, rootPath } = useRun();
  const [asking, setAsking] = useState(false);
  const [includeDownstream, setIncludeDownstream] = useState(true);
  const offered =
    useCan('run') && !isActive(run) && run.type === 'graph' && run.nodes.includes(node) && node.step.kind !== 'task';
  const request: RetryRequest = {
    dagRunId: run.rootDAGRunId,
    stepName: node.nodeId,
    includeDownstream,
    subDAGRunId: path === rootPath ? undefined : run.dagRunId,
  };
  return (
    <>
      {offered && (
        <Button icon={RotateCw} variant="ghost" onClick={() => setAsking(true)}>
          Rerun step
        </Button>
      )}
      {asking && (
        <Confirm
          title={`Rerun ${node.nodeId}?`}
          verb="Rerun"
          act={() => send('POST', `${rootPath}/retry`, request)}
          onClose={() => setAsking(false)}
        >
          <p>The step gets a new attempt in this run. Its earlier attempts and their logs are kept.</p>
          <label className="row">
            <input
              type="checkbox"
              checked={includeDownstream}
              onChange={({ target }) => setIncludeDownstream(target.checked)}
            />
            Also rerun the steps that come after it
          </label>
        </Confirm>
      )}
    </>
  );
}
