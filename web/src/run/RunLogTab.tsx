import type { ReactNode } from 'react';
import { LogView } from '../log/LogView.tsx';
import { useStreamSize } from '../log/streams.ts';
import { useRun } from './context.ts';

export function RunLogTab(): ReactNode {
  const source = { path: `${useRun().path}/log` };
  return (
    <div className="card">
      <LogView source={source} sizes={{ stdout: useStreamSize(source, 'stdout') }} stream="stdout">
        <h2>What the engine did</h2>
      </LogView>
    </div>
  );
}
