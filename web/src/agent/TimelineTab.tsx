import './agent.css';
import { Ban, Flag, Hourglass, MessageCircleQuestion, Route } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AgentEvent } from '../../../src/http/schemas/agent.ts';
import type { RunDetails } from '../../../src/http/schemas/runs.ts';
import { childRunPath } from '../api/paths.ts';
import { Limited } from '../components/Limited.tsx';
import { Empty } from '../components/States.tsx';
import { lookOf, StatusBadge, StatusIcon } from '../components/Status.tsx';
import { Duration } from '../components/Time.tsx';
import { useRun } from '../run/context.ts';
import { stepLink } from '../run/nodes.ts';

export function TimelineTab(): ReactNode {
  const { run, path } = useRun();
  const events = (run.agentEvents ?? []).map((event, index) => ({ event, index }));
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
          <Limited items={events} className="trail card-body">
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
        {reason && <p className="verbatim muted">{reason}</p>}
      </div>
    </li>
  );
}

/** The attempt that an action made. A step that retries or repeats makes several, and then its page offers them all. */
function stepAttempt({ nodes, agentEvents = [] }: RunDetails, { name, attempt }: AgentEvent): number | undefined {
  const actions = agentEvents.filter((event) => event.kind === 'action' && event.name === name);
  return nodes.find((node) => node.nodeId === name)?.attempts.length === actions.length ? attempt : undefined;
}

function Headline({ event }: { event: AgentEvent }): ReactNode {
  const { path, rootPath, run } = useRun();
  const { name = '', status = '', attempt = 1, childDagRunId, childDagName } = event;
  switch (event.kind) {
    case 'action':
      return (
        <>
          Ran <Link to={stepLink(path, name, stepAttempt(run, event))}>{name}</Link>
          {attempt > 1 && <span className="muted"> · attempt {attempt}</span>}
          {childDagRunId && (
            <>
              {' · '}
              <Link to={childRunPath(rootPath, childDagRunId)}>child run {childDagName}</Link>
            </>
          )}
        </>
      );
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
