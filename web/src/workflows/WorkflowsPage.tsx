import { Plus, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { DagList, DagListItem } from '../../../src/api/schemas/workflows.ts';
import { shortName } from '../../../src/workflow/full-name.ts';
import { withQuery } from '../api/client.ts';
import { runPath, workflowPath } from '../api/paths.ts';
import { useLive } from '../api/queries.ts';
import { useCan } from '../api/session.ts';
import { Badge } from '../components/Badge.tsx';
import { Button } from '../components/Button.tsx';
import { useFilters } from '../components/filter.ts';
import { RepositoryBadge } from '../components/RepositoryBadge.tsx';
import { SearchBox } from '../components/SearchBox.tsx';
import { Empty, Loaded, Notice } from '../components/States.tsx';
import { StatusIcon, shownStatus } from '../components/Status.tsx';
import { Ago } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { useTitle } from '../shell/title.ts';
import { NewWorkflow } from './NewWorkflow.tsx';
import { reasonText } from './slots.ts';

export function WorkflowsPage(): ReactNode {
  useTitle('Workflows');
  const [params] = useSearchParams();
  const filter = useFilters();
  const [creating, setCreating] = useState(false);
  const q = params.get('q') || undefined;
  const path = withQuery('/dags', { name: q, page: params.get('page') ?? undefined });
  const query = useLive<DagList>(path, { keepPrevious: true, everyMs: 10_000 });
  const pageLink = (page: number, label: string): ReactNode => (
    <Link className="button" to={withQuery('/dags', { q, page })} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <div className="page stack narrow">
      <div className="row wrap">
        <h1 className="page-title">Workflows</h1>
        <SearchBox label="Search workflows" {...filter('q')} />
        {useCan('write') && (
          <Button icon={Plus} onClick={() => setCreating(true)}>
            New
          </Button>
        )}
      </div>
      <Loaded query={query}>
        {({ dags, errors, namesakes, pagination: { currentPage, totalPages } }) => (
          <>
            {errors.map((error) => (
              <Notice key={error} tone="warning">
                {inScreenWords(error)}
              </Notice>
            ))}
            {namesakes.length > 0 && (
              <p className="row wrap">
                Not listed until each has a name of its own:
                {namesakes.map((fileName) => (
                  <Link key={fileName} to={`${workflowPath(fileName)}/spec`}>
                    {fileName}
                  </Link>
                ))}
              </p>
            )}
            <div className="card">
              {dags.length > 0 ? (
                <WorkflowTable items={dags} />
              ) : (
                <Empty icon={Workflow} title={q ? 'No workflows match' : 'No workflows yet'}>
                  {!q && 'YAML files in the workflows directory appear here.'}
                </Empty>
              )}
            </div>
            {totalPages > 1 && (
              <nav className="row dialog-buttons" aria-label="Pages">
                <span className="muted small">
                  Page {currentPage} of {totalPages}
                </span>
                {currentPage > 1 && pageLink(currentPage - 1, 'Previous')}
                {currentPage < totalPages && pageLink(currentPage + 1, 'Next')}
              </nav>
            )}
          </>
        )}
      </Loaded>
      {creating && <NewWorkflow onClose={() => setCreating(false)} />}
    </div>
  );
}

function WorkflowTable({ items }: { items: readonly DagListItem[] }): ReactNode {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Workflow</th>
          <th className="tight wide-only">Schedule</th>
          <th className="tight">Latest run</th>
        </tr>
      </thead>
      <tbody>
        {items.map(({ fileName, repository, dag, latestDAGRun: run, suspended, errors, nextRun, scheduleProblem }) => (
          <tr key={fileName}>
            <td>
              <div className="row wrap">
                <Link to={workflowPath(fileName) + (errors.length > 0 ? '/spec' : '')}>{shortName(fileName)}</Link>
                <RepositoryBadge of={{ repository }} />
                {errors.length > 0 && <Badge tone="danger">Does not load</Badge>}
                {suspended && <Badge tone="warning">Suspended</Badge>}
                {scheduleProblem && <Badge tone="warning">Schedule cannot run</Badge>}
                {dag.labels.map((label) => (
                  <Badge key={label}>{label}</Badge>
                ))}
              </div>
              <div className="muted small">{(errors[0] ?? dag.description)?.slice(0, 200)}</div>
              {scheduleProblem && <div className="muted small">Because {reasonText(scheduleProblem)}.</div>}
            </td>
            <td className="tight wide-only muted small">
              {dag.schedule.map(({ expression, at }) => (
                <div key={expression ?? at} className="mono">
                  {expression ?? at}
                </div>
              ))}
              {nextRun && !scheduleProblem && (
                <>
                  Next <Ago at={nextRun} />
                </>
              )}
            </td>
            <td className="tight muted">
              {run.dagRunId ? (
                <Link className="row" to={runPath(run)}>
                  <StatusIcon status={shownStatus(run)} /> <Ago at={run.createdAt} />
                </Link>
              ) : (
                'Never'
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
