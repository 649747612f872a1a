import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../api/client.ts';
import { Excerpt } from '../components/Excerpt.tsx';
import { Notice } from '../components/States.tsx';
import { Duration } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { stepTitle } from '../format/names.ts';
import { workOf } from '../workspace/work.ts';
import { AgentWaits } from './AgentWaits.tsx';
import type { RunContext } from './context.ts';

/** What needs attention in a run, above whichever tab is open. */
export function RunNotices({ run, path }: RunContext): ReactNode {
  return (
    <>
      {run.shortfall && (
        <Notice tone="warning">
          <div className="verbatim">
            <strong>Only partly succeeded:</strong> {inScreenWords(run.shortfall)}
          </div>
        </Notice>
      )}
      {run.error && !run.shortfall && (
        <Notice tone="danger">
          <div className="verbatim">{inScreenWords(run.error)}</div>
        </Notice>
      )}
      {workOf(run) && (
        <Notice tone={run.gitWorkspace?.landed ? 'success' : 'info'}>
          <span className="verbatim">{workOf(run)}</span>
        </Notice>
      )}
      {run.unmetPrecondition && (
        <Notice tone="warning">
          <div className="verbatim">
            <strong>Aborted by its preconditions:</strong> {inScreenWords(run.unmetPrecondition)}
          </div>
        </Notice>
      )}
      {run.interrupted && (
        <Notice tone="warning">
          This run's process has died. {run.workerId ? 'Another worker' : 'A scheduler'} carries it on, and so does
          Retry.
        </Notice>
      )}
      <AgentWaits {...run} />
      {run.conditions?.map(({ message, reason }) => (
        <Notice key={message} tone={reason === 'EarlierRunFailed' ? 'warning' : undefined}>
          {inScreenWords(message)}
        </Notice>
      ))}
      {run.openTasks.map((task) => (
        <Notice key={task.nodeId} tone="warning">
          <div className="row">
            <div className="grow">
              <strong>
                {stepTitle(task.nodeId)} has waited <Duration from={task.openedAt} />
              </strong>
              <div className="truncate">
                <Excerpt text={task.prompt} />
              </div>
            </div>
            <Link className="button primary" to={withQuery(`${path}/actions`, { step: task.step })}>
              Review
            </Link>
          </div>
        </Notice>
      ))}
    </>
  );
}
