import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../../../src/api/schemas/runs.ts';
import { describeSpend } from '../../../src/run/spend.ts';
import { shortName } from '../../../src/workflow/full-name.ts';
import { runPath } from '../api/paths.ts';
import { Badge } from '../components/Badge.tsx';
import { ExactTime } from '../components/ExactTime.tsx';
import { RepositoryBadge } from '../components/RepositoryBadge.tsx';
import { StatusIcon, shownStatus } from '../components/Status.tsx';
import { Duration } from '../components/Time.tsx';
import { startedBy } from '../format/names.ts';

const SHOWN_PARAMS = 240;

export function RunTable({ runs, named }: { runs: readonly RunSummary[]; named?: boolean }): ReactNode {
  const hasUsage = runs.some(({ usage }) => usage);
  return (
    <table className="table run-table">
      <thead>
        <tr>
          <th>Run</th>
          <th className="tight">Created</th>
          <th className="tight">Duration</th>
          <th className="tight">Started by</th>
          {hasUsage && <th className="tight">Usage</th>}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={runPath(run)}>
            <td>
              <RunName run={run} named={named} />
            </td>
            <td className="tight muted">
              <ExactTime at={run.createdAt} />
            </td>
            <td className="tight muted">
              <Duration from={run.startedAt} to={run.finishedAt} ms={run.durationMs} />
            </td>
            <td className="tight muted">{startedBy(run)}</td>
            {hasUsage && <td className="tight muted">{run.usage && describeSpend(run.usage)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function RunName({ run, named }: { run: RunSummary; named?: boolean }): ReactNode {
  const { name, dagRunId, params, labels } = run;
  return (
    <>
      <Link className="row" to={runPath(run)}>
        <StatusIcon status={shownStatus(run)} />
        <span>
          {run.title && `${run.title} · `}
          {named && `${shortName(name)} `}
          <code className={named ? 'muted' : undefined}>{dagRunId}</code>
        </span>
        {named && <RepositoryBadge of={run} />}
      </Link>
      {run.pullRequestUrl && <div className="row muted run-details">Waiting: {run.resumeReason}</div>}
      {run.resumesAt && !run.pullRequestUrl && (
        <div className="row muted run-details">
          <span>
            Waits for a usage limit until <ExactTime at={run.resumesAt} />
          </span>
        </div>
      )}
      {(params || labels.length > 0) && (
        <div className="row wrap run-details">
          {params && (
            <span className="muted mono">
              {params.length > SHOWN_PARAMS ? `${params.slice(0, SHOWN_PARAMS)}…` : params}
            </span>
          )}
          {labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
        </div>
      )}
    </>
  );
}
