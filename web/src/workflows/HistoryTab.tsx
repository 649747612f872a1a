import type { ReactNode } from 'react';
import { segments } from '../api/client.ts';
import { Notice } from '../components/States.tsx';
import { GraphCard } from '../run/graph/GraphCard.tsx';
import { declaredStep } from '../run/graph/graph-steps.ts';
import { RunList } from '../runs/RunList.tsx';
import { useWorkflow } from './context.ts';

export function HistoryTab(): ReactNode {
  const { fileName, file } = useWorkflow();
  const { dag, errors } = file;
  return (
    <>
      {errors.length > 0 && (
        <Notice tone="danger">
          <div className="verbatim">{errors.join('\n')}</div>
        </Notice>
      )}
      {dag?.type === 'graph' && <GraphCard steps={dag.steps.map(declaredStep)} />}
      <RunList path={segments`/dag-runs/${dag?.name ?? fileName}`} none="This workflow has not run yet" />
    </>
  );
}
