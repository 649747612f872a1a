import { Clock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ReviewItem } from '../../../src/api/schemas/cockpit.ts';
import type { RunSummary } from '../../../src/api/schemas/runs.ts';
import { describeCost } from '../../../src/run/spend.ts';
import { runLabel, shortName } from '../../../src/workflow/full-name.ts';
import { withQuery } from '../api/client.ts';
import { reviewPath, runPath } from '../api/paths.ts';
import { Badge } from '../components/Badge.tsx';
import { ExactTime } from '../components/ExactTime.tsx';
import { Excerpt } from '../components/Excerpt.tsx';
import { RepositoryBadge } from '../components/RepositoryBadge.tsx';
import { StatusBadge, shownStatus } from '../components/Status.tsx';
import { Ago, Duration } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { stepTitle } from '../format/names.ts';
import { workOf } from '../workspace/work.ts';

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
          <strong className="grow truncate" title={run.title}>
            {run.title ?? shortName(run.name)}
            {subDAGName && ` › ${shortName(subDAGName)}`}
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
        <RunFacts run={run} step={stepTitle(task.nodeId)} at={task.openedAt} />
      </Link>
    </li>
  );
}

export function RunCard({ run }: { run: RunSummary }): ReactNode {
  const status = shownStatus(run);
  const at = status === 'queued' ? run.queuedAt : run.finishedAt || run.startedAt;
  const note = run.error ?? run.lostLogin ?? run.conditions?.[0]?.message;
  return (
    <li>
      <Link className="board-card" to={runPath(run)}>
        <span className="row">
          <strong className="grow truncate" title={run.title}>
            {run.title ?? shortName(run.name)}
          </strong>
          <span className="muted small board-time">
            {run.statusLabel === 'running' ? <Duration from={run.startedAt} /> : <Ago at={at} />}
          </span>
        </span>
        <RunFacts run={run} at={at} />
        {run.pullRequestUrl && <span className="board-note small">Waiting: {run.resumeReason}</span>}
        {run.resumesAt && !run.pullRequestUrl && (
          <span className="board-note small">
            Waits for a usage limit until <ExactTime at={run.resumesAt} />
          </span>
        )}
        {workOf(run) && <span className="small verbatim">{workOf(run)}</span>}
        {note && <span className="board-note small">{inScreenWords(note).slice(0, EXCERPT)}</span>}
        {['interrupted', 'partially_succeeded', 'aborted', 'rejected'].includes(status) && (
          <StatusBadge status={status} />
        )}
      </Link>
    </li>
  );
}

/** What tells one run of a workflow from the next. `at` is when it came to its column. */
function RunFacts({ run, step, at }: { run: RunSummary; step?: string; at?: string }): ReactNode {
  return (
    <span className="muted small">
      <span className="board-params">
        {step && `${step} · `}
        {run.title ? runLabel({ name: run.name, id: run.dagRunId }) : run.params.slice(0, EXCERPT) || run.dagRunId}
      </span>
      <RepositoryBadge of={run} /> {run.gitWorkspace?.forkedFrom && `Fork of ${run.gitWorkspace.forkedFrom.id} · `}
      <ExactTime at={at} />
      {run.usage && ` · ${describeCost(run.usage)}`}
    </span>
  );
}
