import './agent.css';
import { Ban, Flag, Hourglass, MessageCircleQuestion, Route } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AgentEvent } from '../../../src/api/schemas/agent.ts';
import { childRunPath } from '../api/paths.ts';
import { Limited } from '../components/Limited.tsx';
import { Empty } from '../components/States.tsx';
import { lookOf, StatusBadge, StatusIcon } from '../components/Status.tsx';
import { Duration } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { counted } from '../format/numbers.ts';
import { useRun } from '../run/context.ts';
import { isFailure, stepLink } from '../run/nodes.ts';

export function TimelineTab(): ReactNode {
  const { run, path } = useRun();
  const events = (run.agentEvents ?? []).map((event, index) => ({ event, index }));
  const notable = [...events.filter(({ event }) => isFailure(event.status)), ...events.slice(-10)];
  const goals = run.agentTasks ?? [];
  return (
    <div className="agent-columns">
      <section className="card" aria-label="Decisions">
        <div className="card-header">
          <h2>Decisions</h2>
        </div>
        {events.length === 0 ? (
          <Empty icon={Route} title="No decisions yet" />
        ) : (
          <Limited items={events} notable={notable} className="trail card-body">
            {({ event, index }) => <Entry key={index} event={event} />}
          </Limited>
        )}
      </section>
      <section className="card" aria-label="Tasks">
        <div className="card-header">
          <h2 className="grow">Tasks</h2>
          <span className="muted small">
            {goals.filter(({ status }) => status !== 'open').length} of {goals.length} settled
          </span>
        </div>
        <ul className="plain-list picker">
          {goals.map(({ name, status }) => (
            <li key={name}>
              <Link to={`${path}/tasks`}>
                <StatusIcon status={status} /> <span className="truncate">{name}</span>
              </Link>
            </li>
          ))}
        </ul>
      </section>
    </div>
  );
}

function Entry({ event }: { event: AgentEvent }): ReactNode {
  const { turn, kind, status = '', reason, startedAt, finishedAt } = event;
  const icons = {
    action: <StatusIcon status={status} />,
    task_status: <Flag className="status-icon" data-tone={lookOf(status).tone} />,
    ask_user: <MessageCircleQuestion className="status-icon" data-tone="accent" />,
    rejected: <Ban className="status-icon" data-tone="danger" />,
    stalled: <Hourglass className="status-icon" data-tone="warning" />,
  };
  return (
    <li>
      {icons[kind]}
      <div className="trail-entry">
        <div className="row">
          <span className="grow">
            <Headline event={event} />
          </span>
          <span className="muted small agent-turn">
            {startedAt &&
              (finishedAt || status === 'running' || status === 'waiting') &&
              (kind === 'action' || kind === 'ask_user') && (
                <>
                  <Duration from={startedAt} to={finishedAt} /> ·{' '}
                </>
              )}
            Turn {turn}
          </span>
        </div>
        {reason && <p className="verbatim muted">{kind === 'action' ? inScreenWords(reason) : reason}</p>}
      </div>
    </li>
  );
}

/** Its links lead to what this action did, and never to a later attempt or to one child among several. */
function Action({ event }: { event: AgentEvent }): ReactNode {
  const { run, path, rootPath } = useRun();
  const { name = '', stepAttempt, childDagRunId, childDagName, childCount = 1, isChildRetried } = event;
  if (!stepAttempt) {
    // A human task has rounds in place of attempts. Any other step was skipped, or has yet to start.
    const isTask = run.nodes.some(({ nodeId, step }) => nodeId === name && step.kind === 'task');
    return <>Chose {isTask ? <Link to={stepLink(path, name)}>{name}</Link> : <strong>{name}</strong>}</>;
  }
  const attemptLink = stepLink(path, name, stepAttempt);
  return (
    <>
      Ran <Link to={attemptLink}>{name}</Link>
      {stepAttempt > 1 && <span className="muted"> · attempt {stepAttempt}</span>}
      {childDagRunId && (
        <>
          {' · '}
          {childCount > 1 ? (
            <Link to={attemptLink}>{counted(childCount, 'child run')}</Link>
          ) : (
            <Link to={childRunPath(rootPath, childDagRunId)}>child run {childDagName}</Link>
          )}
          {isChildRetried && <span className="muted"> (retried since)</span>}
        </>
      )}
    </>
  );
}

function Headline({ event }: { event: AgentEvent }): ReactNode {
  const { path } = useRun();
  const { name = '', status = '' } = event;
  switch (event.kind) {
    case 'action':
      return <Action event={event} />;
    case 'task_status':
      return (
        <>
          Set <strong>{name}</strong> to <StatusBadge status={status} />
        </>
      );
    case 'ask_user':
      return (
        <>
          Asked a question · <Link to={`${path}/actions`}>{status === 'waiting' ? 'Answer it' : 'See the answer'}</Link>
        </>
      );
    case 'rejected':
      return (
        <>
          A call to <strong>{name}</strong> was rejected
        </>
      );
    case 'stalled':
      return 'Replied without acting';
  }
}
