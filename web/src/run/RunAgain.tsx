import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useCreate } from '../api/create.ts';
import { runPath } from '../api/paths.ts';
import { Confirm } from '../components/Confirm.tsx';

export function RunAgain({ name, path, onClose }: { name: string; path: string; onClose: () => void }): ReactNode {
  const create = useCreate();
  const navigate = useNavigate();
  const runAgain = async (): Promise<void> => {
    const { dagRunId } = await create<{ dagRunId: string }>(`${path}/reschedule`);
    await navigate(runPath({ name, dagRunId }));
  };
  return (
    <Confirm title="Run it again?" verb="Start new run" act={runAgain} onClose={onClose}>
      <p>A new run starts from the first step, with this run's definition and params.</p>
    </Confirm>
  );
}
