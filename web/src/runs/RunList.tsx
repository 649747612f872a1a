import './runs.css';
import { History, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { RunPage } from '../../../src/api/schemas/runs.ts';
import { type Query, withQuery } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Empty, Loaded } from '../components/States.tsx';
import { RunFilters } from './RunFilters.tsx';
import { RunTable } from './RunTable.tsx';
import { runQuery } from './run-query.ts';

/** The runs that an API path lists, of any age, with a search and a page at a time. */
export function RunList({ path, named, none }: { path: string; named?: boolean; none: string }): ReactNode {
  const [params] = useSearchParams();
  const filters = runQuery(params);
  const page = { fromDate: filters.fromDate ?? 0, limit: 50, cursor: params.get('cursor') ?? undefined };
  const query = useLive<RunPage>(withQuery(path, { ...filters, ...page }), { keepPrevious: true });
  const pageLink = (label: string, cursor?: string): ReactNode => (
    <Link
      className="button"
      to={withQuery('.', { ...Object.fromEntries(params), cursor })}
      onClick={() => scrollTo(0, 0)}
    >
      {label}
    </Link>
  );
  return (
    <>
      <RunFilters named={named} />
      <Loaded query={query}>
        {({ dagRuns, prevCursor, nextCursor }) => (
          <>
            <div className="card" aria-busy={query.isPlaceholderData}>
              {dagRuns.length > 0 ? (
                <RunTable runs={dagRuns} named={named} />
              ) : (
                <NoRuns filters={filters} title={prevCursor ? 'No older runs' : none} />
              )}
            </div>
            {(prevCursor || nextCursor) && (
              <nav className="row dialog-buttons" aria-label="Pages">
                {prevCursor && pageLink('Newest')}
                {prevCursor && pageLink('Newer', prevCursor)}
                {nextCursor && pageLink('Older', nextCursor)}
              </nav>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function NoRuns({ filters, title }: { filters: Query; title: string }): ReactNode {
  if (Object.values(filters).every((value) => value === undefined)) return <Empty icon={History} title={title} />;
  const isBackwards = Number(filters.fromDate) > Number(filters.toDate);
  return (
    <Empty icon={SearchX} title="No runs match">
      {isBackwards
        ? 'The first date is after the last.'
        : filters.q && 'Each word must begin a word of the run’s workflow, id, params or labels.'}
    </Empty>
  );
}
