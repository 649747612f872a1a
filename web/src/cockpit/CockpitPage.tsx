import './cockpit.css';
import { CheckCheck, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import type { Cockpit, CockpitColumn } from '../../../src/api/schemas/cockpit.ts';
import { useLive } from '../api/queries.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Limited } from '../components/Limited.tsx';
import { Empty, Loaded, Notice } from '../components/States.tsx';
import { StatusIcon } from '../components/Status.tsx';
import { useShortcut } from '../components/shortcut.ts';
import { counted } from '../format/numbers.ts';
import { FailingChannels } from '../notifications/FailingChannels.tsx';
import { useTitle } from '../shell/title.ts';
import { DaySpending } from '../usage/DaySpending.tsx';
import { ReviewCard, RunCard, reviewLink } from './cards.tsx';
import { NewTask } from './NewTask.tsx';

export function CockpitPage(): ReactNode {
  // A process that dies, or a scheduler that stops, sends no event.
  const query = useLive<Cockpit>('/cockpit', { everyMs: 15_000 });
  const waiting = query.data?.review.length;
  useTitle(waiting ? `(${waiting}) Cockpit` : 'Cockpit');
  return <Loaded query={query}>{(cockpit) => <Board cockpit={cockpit} />}</Loaded>;
}

function Board({ cockpit }: { cockpit: Cockpit }): ReactNode {
  const { queued, running, review, lostLogins, done, failed, schedulerRunning } = cockpit;
  const navigate = useNavigate();
  const [next] = review;
  const [isAsking, setAsking] = useState(false);
  const [canRun, canWrite] = [useCan('run'), useCan('write')];
  useShortcut('r', () => next && navigate(reviewLink(next)));
  return (
    <div className="page stack">
      <div className="row">
        <div className="grow">
          <h1>Cockpit</h1>
          <p className="muted">{headline(cockpit)}</p>
        </div>
        <DaySpending />
        {canRun && canWrite && (
          <Button icon={Plus} onClick={() => setAsking(true)}>
            New task
          </Button>
        )}
        {isAsking && <NewTask onClose={() => setAsking(false)} />}
        {next && (
          <Link className="button primary" to={reviewLink(next)} aria-keyshortcuts="r">
            Review next <kbd aria-hidden>R</kbd>
          </Link>
        )}
      </div>
      {!schedulerRunning && queued.runs.some(({ resumesAt }) => !resumesAt) && (
        <Notice tone="warning">
          No scheduler is running, so queued runs may not start. Run <code>reprise scheduler</code>, or{' '}
          <code>reprise start-all</code> in place of the server.
        </Notice>
      )}
      <FailingChannels />
      <div className="board">
        <RunColumn title="Queued" status="queued" column={queued} />
        <RunColumn title="Running" status="running" column={running} />
        <Column title="Review" status="waiting" count={String(review.length + lostLogins.length)}>
          {lostLogins.length > 0 && (
            <ul className="plain-list board-cards">
              {lostLogins.map((run) => (
                <RunCard key={`${run.name}/${run.dagRunId}`} run={run} />
              ))}
            </ul>
          )}
          {!next && lostLogins.length === 0 && (
            <Empty icon={CheckCheck} title="All caught up">
              Runs that need a person appear here.
            </Empty>
          )}
          <Limited items={review} className="board-cards">
            {(item) => <ReviewCard key={reviewLink(item)} item={item} />}
          </Limited>
        </Column>
        <RunColumn title="Done" status="succeeded" column={done} />
        <RunColumn title="Failed" status="failed" column={failed} />
      </div>
    </div>
  );
}

function headline({ review, lostLogins }: Cockpit): string {
  if (review.length > 0) return `${counted(review.length, 'decision')} waiting`;
  return lostLogins.length > 0 ? 'An agent needs you to log in' : 'Nothing is waiting for you';
}

function Column(props: { title: string; status: string; count: string; children: ReactNode }): ReactNode {
  return (
    <section className={`board-column ${props.status}`} aria-label={props.title}>
      <h2 className="row">
        <span className="row" aria-hidden>
          <StatusIcon status={props.status} />
        </span>
        {props.title}
        <span className="muted">{props.count}</span>
      </h2>
      {props.children}
    </section>
  );
}

function RunColumn({ title, status, column }: { title: string; status: string; column: CockpitColumn }): ReactNode {
  const { runs, hasMore } = column;
  return (
    <Column title={title} status={status} count={`${runs.length}${hasMore ? '+' : ''}`}>
      {runs.length === 0 && <p className="board-none muted small">No runs</p>}
      <ul className="plain-list board-cards">
        {runs.map((run) => (
          <RunCard key={`${run.name}/${run.dagRunId}`} run={run} />
        ))}
      </ul>
      {hasMore && (
        <Link className="button ghost" to={`/dag-runs?status=${title.toLowerCase()}`}>
          Show all
        </Link>
      )}
    </Column>
  );
}
