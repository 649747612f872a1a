import type { ReactNode } from 'react';
import { LogView } from '../log/LogView.tsx';
import { useRun } from './context.ts';

export function RunLogTab(): ReactNode {
  const { path, run } = useRun();
  // A log that had come to rest grows again when its run is resumed.
  return (
    <div className="card">
      <LogView key={run.statusLabel} path={`${path}/log`}>
        <h2>What the engine did</h2>
      </LogView>
    </div>
  );
}
