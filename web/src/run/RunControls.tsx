import { CircleStop, Play, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { send } from '../api/client.ts';
import { runPath } from '../api/paths.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { RetryRun } from '../usage/RetryRun.tsx';
import type { RunContext } from './context.ts';
import { isActive } from './nodes.ts';

export function RunControls({ run, path, rootPath }: RunContext): ReactNode {
  const [asking, setAsking] = useState<'stop' | 'retry' | 'again'>();
  const navigate = useNavigate();
  if (!useCan('run') || path !== rootPath) return null;
  const onClose = (): void => setAsking(undefined);
  const canRetry = run.interrupted || !(isActive(run) || run.statusLabel === 'succeeded');
  const runAgain = async (): Promise<void> => {
    const { dagRunId } = await send<{ dagRunId: string }>('POST', `${path}/reschedule`);
    await navigate(runPath({ name: run.name, dagRunId }));
  };
  return (
    <div className="row">
      {canRetry && (
        <Button icon={RotateCw} onClick={() => setAsking('retry')}>
          Retry
        </Button>
      )}
      {isActive(run) ? (
        <Button icon={CircleStop} variant="danger" onClick={() => setAsking('stop')}>
          Stop
        </Button>
      ) : (
        <Button icon={Play} onClick={() => setAsking('again')}>
          Run again
        </Button>
      )}
      {asking === 'stop' && (
        <Confirm
          title="Stop this run?"
          verb="Stop run"
          danger
          act={() => send('POST', `${path}/stop`)}
          onClose={onClose}
        >
          <p>
            Its running steps are ended and its open tasks are withdrawn. Logs and artifacts are kept, and it can be
            retried.
          </p>
        </Confirm>
      )}
      {asking === 'retry' && <RetryRun run={run} path={path} onClose={onClose} />}
      {asking === 'again' && (
        <Confirm title="Run it again?" verb="Start new run" act={runAgain} onClose={onClose}>
          <p>A new run starts from the first step, with this run's definition and params.</p>
        </Confirm>
      )}
    </div>
  );
}
