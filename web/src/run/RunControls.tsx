import { CircleStop, Play, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { send } from '../api/client.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { OpenWorkspace } from '../workspace/OpenWorkspace.tsx';
import type { RunContext } from './context.ts';
import { isActive } from './nodes.ts';
import { RunAgain } from './RunAgain.tsx';
import { RetryDialog } from './retry/RetryDialog.tsx';

export function RunControls(context: RunContext): ReactNode {
  const { run, path, rootPath } = context;
  const [asking, setAsking] = useState<'stop' | 'retry' | 'try' | 'again'>();
  if (!useCan('run')) return null;
  const onClose = (): void => setAsking(undefined);
  const awaitsAgent = Boolean(run.resumeReason ?? run.lostLogin);
  const canRetry = run.interrupted || !(isActive(run) || run.statusLabel === 'succeeded');
  return (
    <div className="row">
      {run.gitWorkspace && path === rootPath && <OpenWorkspace runPath={path} />}
      {awaitsAgent && !canRetry && (
        <Button icon={RotateCw} onClick={() => setAsking('try')}>
          Try now
        </Button>
      )}
      {canRetry && (
        <Button icon={RotateCw} onClick={() => setAsking('retry')}>
          Retry
        </Button>
      )}
      {path === rootPath &&
        (isActive(run) ? (
          <Button icon={CircleStop} variant="danger" onClick={() => setAsking('stop')}>
            Stop
          </Button>
        ) : (
          <Button icon={Play} onClick={() => setAsking('again')}>
            Run again
          </Button>
        ))}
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
      {asking === 'try' && (
        <Confirm
          title="Try the agent now?"
          verb="Try now"
          act={() => send('POST', `${rootPath}/retry`, {})}
          onClose={onClose}
        >
          <p>The steps that wait for a coding agent go on at once. If it still cannot work, they wait again.</p>
        </Confirm>
      )}
      {asking === 'retry' && (
        <RetryDialog title="Retry this run?" verb="Retry run" context={context} onClose={onClose} />
      )}
      {asking === 'again' && <RunAgain name={run.name} path={path} onClose={onClose} />}
    </div>
  );
}
