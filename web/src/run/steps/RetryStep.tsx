import { RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Node } from '../../../../src/api/schemas/nodes.ts';
import { useCan } from '../../api/session.ts';
import { Button } from '../../components/Button.tsx';
import { useRun } from '../context.ts';
import { isActive } from '../nodes.ts';
import { RetryDialog } from '../retry/RetryDialog.tsx';

export function RetryStep({ node }: { node: Node }): ReactNode {
  const context = useRun();
  const { run } = context;
  const [asking, setAsking] = useState(false);
  const [includeDownstream, setIncludeDownstream] = useState(true);
  const offered =
    useCan('run') && !isActive(run) && run.type === 'graph' && run.nodes.includes(node) && node.step.kind !== 'task';
  return (
    <>
      {offered && (
        <Button icon={RotateCw} variant="ghost" onClick={() => setAsking(true)}>
          Rerun step
        </Button>
      )}
      {asking && (
        <RetryDialog
          title={`Rerun ${node.nodeId}?`}
          verb="Rerun"
          context={context}
          request={{ stepName: node.nodeId, includeDownstream }}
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
        </RetryDialog>
      )}
    </>
  );
}
