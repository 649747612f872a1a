import { Calendar, CornerLeftUp, Hash, Server, SlidersHorizontal, Timer, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { shortName } from '../../../src/workflow/full-name.ts';
import { childRunPath, runPath, workflowPath } from '../api/paths.ts';
import { Badge } from '../components/Badge.tsx';
import { RepositoryBadge } from '../components/RepositoryBadge.tsx';
import { StatusBadge, shownStatus } from '../components/Status.tsx';
import { Ago, Duration } from '../components/Time.tsx';
import { startedBy } from '../format/names.ts';
import { Usage } from '../usage/Usage.tsx';
import { WorkspaceFacts } from '../workspace/WorkspaceFacts.tsx';
import type { RunContext } from './context.ts';
import { stepLink } from './nodes.ts';
import { RunControls } from './RunControls.tsx';

export function RunHeader(context: RunContext): ReactNode {
  const { run, rootPath } = context;
  const { parentDAGRunId: parentId, sourceFileName } = run;
  const name = shortName(run.name);
  const parentPath = parentId && parentId !== run.rootDAGRunId ? childRunPath(rootPath, parentId) : rootPath;
  return (
    <>
      <div className="row wrap">
        <div className="row wrap grow run-title">
          <h1>{sourceFileName && !parentId ? <Link to={workflowPath(sourceFileName)}>{name}</Link> : name}</h1>
          <RepositoryBadge of={run} />
          <span role="status" className="row" aria-label="Status">
            <StatusBadge status={shownStatus(run)} />
            {run.stopping && <Badge>Stopping</Badge>}
          </span>
          {run.labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
        </div>
        <RunControls {...context} />
      </div>
      {run.title && <strong className="verbatim">{run.title}</strong>}
      <div className="facts">
        {run.after && (
          <Link to={runPath(run.after)}>
            <CornerLeftUp /> After {shortName(run.after.name)}:{run.after.dagRunId}
          </Link>
        )}
        {parentId && (
          <Link to={run.parentNodeId ? stepLink(parentPath, run.parentNodeId) : parentPath}>
            <CornerLeftUp /> Child of {shortName(run.parentDAGRunName ?? '')}
          </Link>
        )}
        <span title="Run id">
          <Hash /> <code className="truncate">{run.dagRunId}</code>
        </span>
        <span title="Started by">
          <User /> <span className="truncate">{startedBy(run)}</span>
        </span>
        {run.workerId && (
          <span title="Latest worker">
            <Server /> <span className="truncate">{run.workerId}</span>
          </span>
        )}
        <span>
          <Calendar /> <Ago at={run.createdAt} />
        </span>
        {run.startedAt && (
          <span title="Duration">
            <Timer /> <Duration from={run.startedAt} to={run.finishedAt} ms={run.durationMs} />
          </span>
        )}
        <Usage of={run.usage} budget={run.budget} isTotal />
        {run.params && (
          <span title={run.params} className="run-params">
            <SlidersHorizontal /> <code className="truncate">{run.params}</code>
          </span>
        )}
      </div>
      <WorkspaceFacts {...run} />
    </>
  );
}
