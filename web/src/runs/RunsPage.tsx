import type { ReactNode } from 'react';
import { useTitle } from '../shell/title.ts';
import { RunList } from './RunList.tsx';

export function RunsPage(): ReactNode {
  useTitle('Runs');
  return (
    <div className="page stack narrow">
      <h1>Runs</h1>
      <RunList path="/dag-runs" named none="No runs yet" />
    </div>
  );
}
