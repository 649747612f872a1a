import { CalendarClock, Pause, Play } from 'lucide-react';
import { type ReactNode, Suspense, useState } from 'react';
import { NavLink, Outlet, useParams } from 'react-router';
import type { DagPage } from '../../../src/http/schemas/workflows.ts';
import { send } from '../api/client.ts';
import { workflowPath } from '../api/paths.ts';
import { useAction, useLive } from '../api/queries.ts';
import { useCan } from '../api/session.ts';
import { Badge } from '../components/Badge.tsx';
import { Button } from '../components/Button.tsx';
import { Loaded, Loading, Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { useCanManage } from '../notifications/access.ts';
import { useTitle } from '../shell/title.ts';
import type { WorkflowContext } from './context.ts';
import { StartForm } from './StartForm.tsx';

export function WorkflowPage(): ReactNode {
  const { fileName = '' } = useParams();
  const path = workflowPath(fileName);
  const query = useLive<DagPage>(path, { everyMs: 5000 });
  useTitle(fileName);
  return (
    <Loaded query={query}>
      {(file) => (
        <div key={path}>
          <Header fileName={fileName} path={path} file={file} />
          <div className="page stack">
            <Suspense fallback={<Loading />}>
              <Outlet context={{ fileName, path, file } satisfies WorkflowContext} />
            </Suspense>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Header({ fileName, path, file: { dag, suspended, errors } }: WorkflowContext): ReactNode {
  const [starting, setStarting] = useState(false);
  const canRun = useCan('run');
  const canManage = useCanManage();
  const suspension = useAction(() => send('POST', `${path}/suspend`, { suspend: !suspended }));
  const schedule = dag?.schedule.map(({ expression, at }) => expression ?? at).join(', ');
  return (
    <header className="page-header">
      <div className="row wrap">
        <div className="row wrap page-title">
          <h1>{fileName}</h1>
          {errors.length > 0 && <Badge tone="danger">Does not load</Badge>}
          {suspended && <Badge tone="warning">Suspended</Badge>}
          {dag?.labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
        </div>
        <div className="row">
          {canRun && (schedule || suspended) && (
            <Button
              icon={suspended ? CalendarClock : Pause}
              busy={suspension.isPending}
              onClick={() => suspension.mutate()}
            >
              {suspended ? 'Resume schedule' : 'Suspend schedule'}
            </Button>
          )}
          {canRun && dag && (
            <Button variant="primary" icon={Play} onClick={() => setStarting(true)}>
              Start
            </Button>
          )}
        </div>
      </div>
      {suspension.error && <Notice tone="danger">{suspension.error.message}</Notice>}
      <div className="facts">
        {dag?.description && <p className="verbatim">{dag.description.trim()}</p>}
        {schedule && (
          <span>
            <CalendarClock /> <code>{schedule}</code>
            {dag?.nextRun && (
              <span>
                · next <Ago at={dag.nextRun} />
              </span>
            )}
          </span>
        )}
      </div>
      <nav className="tabs" aria-label="Workflow">
        <NavLink to={path} end>
          History
        </NavLink>
        <NavLink to={`${path}/spec`}>Definition</NavLink>
        {canManage && <NavLink to={`${path}/notifications`}>Notifications</NavLink>}
        {canManage && <NavLink to={`${path}/webhook`}>Webhook</NavLink>}
      </nav>
      {starting && dag && <StartForm path={path} dag={dag} onClose={() => setStarting(false)} />}
    </header>
  );
}
