import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../api/client.ts';
import { Excerpt } from '../components/Excerpt.tsx';
import { Notice } from '../components/States.tsx';
import { Duration } from '../components/Time.tsx';
import { withoutStderr } from '../format/errors.ts';
import type { RunContext } from './context.ts';

/** What needs attention in a run, above whichever tab is open. */
export function RunNotices({ run, path }: RunContext): ReactNode {
  return (
    <>
      {run.error && (
        <Notice tone="danger">
          <div className="verbatim">{withoutStderr(run.error)}</div>
        </Notice>
      )}
      {run.interrupted && (
        <Notice tone="warning">
          This run's process has died. {run.workerId ? 'Another worker' : 'A scheduler'} carries it on, and so does
          Retry.
        </Notice>
      )}
      {run.conditions?.map(({ message }) => (
        <Notice key={message}>{message}</Notice>
      ))}
      {run.openTasks.map((task) => (
        <Notice key={task.nodeId} tone="warning">
          <div className="row">
            <div className="grow">
              <strong>
                {task.nodeId} has waited <Duration from={task.openedAt} />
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
