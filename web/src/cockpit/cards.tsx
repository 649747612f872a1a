import { Clock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ReviewItem } from '../../../src/http/schemas/cockpit.ts';
import type { RunSummary } from '../../../src/http/schemas/runs.ts';
import { withQuery } from '../api/client.ts';
import { reviewPath, runPath } from '../api/paths.ts';
import { Badge } from '../components/Badge.tsx';
import { Excerpt } from '../components/Excerpt.tsx';
import { StatusBadge, shownStatus } from '../components/Status.tsx';
import { Ago, Duration } from '../components/Time.tsx';
import { withoutStderr } from '../format/errors.ts';

/** More than a card can show. */
const EXCERPT = 600;

export function reviewLink({ run, subDAGRunId, task }: ReviewItem): string {
  return withQuery(reviewPath(run), { step: task.step, child: subDAGRunId });
}

export function ReviewCard({ item }: { item: ReviewItem }): ReactNode {
  const { run, subDAGName, task } = item;
  return (
    <li>
      <Link className="board-card" to={reviewLink(item)}>
        <span className="row">
          <strong className="grow truncate">
            {run.name}
            {subDAGName && ` › ${subDAGName}`}
          </strong>
          {task.round > 1 && task.iteration > 0 && (
            <Badge tone="accent">
              <Undo2 /> Round {task.round}
            </Badge>
          )}
          <Badge tone="warning">
            <Clock role="img" aria-label="Waiting for" /> <Duration from={task.openedAt} />
          </Badge>
        </span>
        <span className="board-question">{task.prompt ? <Excerpt text={task.prompt} /> : `Approve ${task.step}?`}</span>
        <span className="muted small truncate">
          {task.nodeId} · {run.params || run.dagRunId}
        </span>
      </Link>
    </li>
  );
}

export function RunCard({ run }: { run: RunSummary }): ReactNode {
  const status = shownStatus(run);
  const note = run.error ?? run.conditions?.[0]?.message;
  return (
    <li>
      <Link className="board-card" to={runPath(run)}>
        <span className="row">
          <strong className="grow truncate">{run.name}</strong>
          <span className="muted small board-time">
            {run.statusLabel === 'running' ? (
              <Duration from={run.startedAt} />
            ) : (
              <Ago at={status === 'queued' ? run.queuedAt : run.finishedAt} />
            )}
          </span>
        </span>
        <span className="muted small truncate">{run.params || run.dagRunId}</span>
        {note && <span className="board-note small">{withoutStderr(note).slice(0, EXCERPT)}</span>}
        {['interrupted', 'partially_succeeded', 'aborted', 'rejected'].includes(status) && (
          <StatusBadge status={status} />
        )}
      </Link>
    </li>
  );
}
