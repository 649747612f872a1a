import { CalendarClock, Pause, Play, TextCursorInput, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { NavLink } from 'react-router';
import { shortName } from '../../../src/workflow/full-name.ts';
import { send } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { useCan } from '../api/session.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { RepositoryBadge } from '../components/RepositoryBadge.tsx';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { useCanManage } from '../notifications/access.ts';
import type { WorkflowContext } from './context.ts';
import { DeleteWorkflow } from './DeleteWorkflow.tsx';
import { RenameWorkflow } from './RenameWorkflow.tsx';
import { ScheduleNotice } from './ScheduleNotice.tsx';
import { StartForm } from './StartForm.tsx';

export function WorkflowHeader(workflow: WorkflowContext): ReactNode {
  const { fileName, path, file } = workflow;
  const { dag, suspended, errors, scheduleProblem } = file;
  const [dialog, setDialog] = useState<'start' | 'rename' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const canRun = useCan('run');
  const canWrite = useCan('write');
  const canManage = useCanManage();
  const suspension = useAction(() => send('POST', `${path}/suspend`, { suspend: !suspended }));
  const schedule = dag?.schedule.map(({ expression, at }) => expression ?? at).join(', ');
  return (
    <header className="page-header">
      <div className="row wrap">
        <div className="row wrap page-title">
          <h1>{shortName(fileName)}</h1>
          <RepositoryBadge of={file} />
          {errors.length > 0 && <Badge tone="danger">Does not load</Badge>}
          {suspended && <Badge tone="warning">Suspended</Badge>}
          {dag?.labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
        </div>
        <div className="row wrap">
          {canWrite && (
            <IconButton icon={TextCursorInput} label="Rename workflow" onClick={() => setDialog('rename')} />
          )}
          {canWrite && <IconButton icon={Trash2} label="Delete workflow" onClick={() => setDialog('delete')} />}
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
            <Button variant="primary" icon={Play} onClick={() => setDialog('start')}>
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
            {dag?.nextRun && !scheduleProblem && (
              <span>
                · next <Ago at={dag.nextRun} />
              </span>
            )}
          </span>
        )}
      </div>
      {schedule && <ScheduleNotice {...workflow} />}
      <nav className="tabs" aria-label="Workflow">
        <NavLink to={path} end>
          History
        </NavLink>
        <NavLink to={`${path}/spec`}>Definition</NavLink>
        {schedule && <NavLink to={`${path}/schedule`}>Schedule</NavLink>}
        {canManage && <NavLink to={`${path}/notifications`}>Notifications</NavLink>}
        {canManage && <NavLink to={`${path}/webhook`}>Webhook</NavLink>}
      </nav>
      {dialog === 'start' && dag && <StartForm fileName={fileName} path={path} dag={dag} onClose={close} />}
      {dialog === 'rename' && <RenameWorkflow {...workflow} onClose={close} />}
      {dialog === 'delete' && <DeleteWorkflow {...workflow} onClose={close} />}
    </header>
  );
}
