import type { ReactNode } from 'react';
import { useOnce } from '../api/queries.ts';
import { Loaded } from '../components/States.tsx';
import { YamlEditor } from '../workflows/YamlEditor.tsx';
import { useRun } from './context.ts';

export function SpecTab(): ReactNode {
  const query = useOnce<{ spec: string }>(`${useRun().path}/spec`);
  return (
    <div className="card clipped">
      <div className="card-header">
        <h2>Definition</h2>
        <span className="muted small">As it was when the run started. Retries and resumes use this too.</span>
      </div>
      <Loaded query={query}>{({ spec }) => <YamlEditor text={spec} />}</Loaded>
    </div>
  );
}
