import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { RunPage, RunSummary } from '../../../src/http/schemas/runs.ts';
import { describeSpend } from '../../../src/run/spend-text.ts';
import { withQuery } from '../api/client.ts';
import { runPath } from '../api/paths.ts';
import { useLive } from '../api/queries.ts';
import { Empty, Loaded } from '../components/States.tsx';
import { StatusIcon, shownStatus } from '../components/Status.tsx';
import { Ago, Duration } from '../components/Time.tsx';

/** The runs that an API path lists, of any age, a page at a time. */
export function RunList({ path, named, none }: { path: string; named?: boolean; none: string }): ReactNode {
  const [params] = useSearchParams();
  const cursor = params.get('cursor') ?? undefined;
  const query = useLive<RunPage>(withQuery(path, { fromDate: 1, limit: 50, cursor }), { keepPrevious: true });
  const pageAt = (at?: string): string => withQuery('.', { ...Object.fromEntries(params), cursor: at });
  return (
    <Loaded query={query}>
      {({ dagRuns, nextCursor }) => (
        <>
          <div className="card">
            {dagRuns.length === 0 ? <Empty icon={History} title={none} /> : <RunTable runs={dagRuns} named={named} />}
          </div>
          {(cursor || nextCursor) && (
            <nav className="row dialog-buttons" aria-label="Pages">
              {cursor && (
                <Link className="button" to={pageAt()}>
                  Newest
                </Link>
              )}
              {nextCursor && (
                <Link className="button" to={pageAt(nextCursor)} onClick={() => scrollTo(0, 0)}>
                  Older
                </Link>
              )}
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

function RunTable({ runs, named }: { runs: readonly RunSummary[]; named?: boolean }): ReactNode {
  const hasUsage = runs.some(({ usage }) => usage);
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Run</th>
          <th className="wide-only">Params</th>
          <th className="wide-only tight">Started by</th>
          <th className="tight">Created</th>
          <th className="wide-only tight">Duration</th>
          {hasUsage && <th className="wide-only tight">Usage</th>}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={runPath(run)}>
            <td>
              <Link className="row" to={runPath(run)}>
                <StatusIcon status={shownStatus(run)} />
                <span>
                  {named && `${run.name} `}
                  <code className={named ? 'muted' : undefined}>{run.dagRunId}</code>
                </span>
              </Link>
            </td>
            <td className="wide-only muted mono">
              {run.params.length > 120 ? `${run.params.slice(0, 120)}…` : run.params}
            </td>
            <td className="wide-only tight muted">{run.triggerActor ?? run.triggerType}</td>
            <td className="tight muted">
              <Ago at={run.createdAt} />
            </td>
            <td className="wide-only tight muted">
              <Duration from={run.startedAt} to={run.finishedAt} ms={run.durationMs} />
            </td>
            {hasUsage && <td className="wide-only tight muted">{run.usage && describeSpend(run.usage)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
