import { displayName } from '../../../src/workflow/full-name.ts';
import './run.css';
import { type ReactNode, Suspense, useEffect } from 'react';
import { Navigate, NavLink, Outlet, useMatch, useParams } from 'react-router';
import type { RunDetails, RunDetailsBody } from '../../../src/api/schemas/runs.ts';
import { childRunPath, runPath } from '../api/paths.ts';
import { refreshLive, useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Loaded, Loading } from '../components/States.tsx';
import { useTitle } from '../shell/title.ts';
import { type RunContext, useRun } from './context.ts';
import { allNodes, isActive, isChatting } from './nodes.ts';
import { RunHeader } from './RunHeader.tsx';
import { RunNotices } from './RunNotices.tsx';

export function RunPage(): ReactNode {
  const { name = '', dagRunId = '', childId } = useParams();
  const rootPath = runPath({ name, dagRunId });
  const path = childId ? childRunPath(rootPath, childId) : rootPath;
  // The server announces changes to the root runs that Cockpit shows. Any other run has to be asked after.
  const query = useLive<RunDetailsBody>(path, {
    everyMs: ({ dagRunDetails: run }) => (childId && isActive(run) ? 1000 : 10_000),
  });
  const childSeq = childId && query.data?.dagRunDetails.seq;
  useEffect(() => {
    if (childSeq) void refreshLive((other) => other.startsWith(`${path}/`));
  }, [childSeq, path]);
  const reviewing = useMatch({ path: `${childId ? '/:a/:b' : ''}/:c/:d/:e/actions` });
  useTitle(`${displayName(query.data?.dagRunDetails.name ?? name)} ${childId ?? dagRunId}`);
  return (
    <Loaded query={query}>
      {({ dagRunDetails: run }) => {
        const context: RunContext = { path, rootPath, run };
        return (
          <div key={path}>
            <header className="page-header">
              <RunHeader {...context} />
              <Tabs path={path} run={run} />
            </header>
            <div className="page stack run-body">
              {!reviewing && <RunNotices {...context} />}
              <Suspense fallback={<Loading />}>
                <Outlet context={context} />
              </Suspense>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

export function FirstTab(): ReactNode {
  const { path, run } = useRun();
  return <Navigate replace to={`${path}/${run.type === 'agent' ? 'timeline' : 'steps'}`} />;
}

function Tabs({ path, run }: { path: string; run: RunDetails }): ReactNode {
  const nodes = allNodes(run);
  const isAgent = run.type === 'agent';
  const tab = (to: string, label: string, extra?: ReactNode): ReactNode => (
    <NavLink to={`${path}/${to}`}>
      {label}
      {extra}
    </NavLink>
  );
  const open = run.openTasks.length;
  return (
    <nav className="tabs" aria-label="Run">
      {isAgent ? tab('timeline', 'Timeline') : tab('steps', 'Steps')}
      {((run.statusLabel === 'waiting' && !run.lostLogin) || run.hasReviews) &&
        tab('actions', 'Actions', open > 0 && <Badge tone="warning">{open}</Badge>)}
      {isAgent && tab('tasks', 'Tasks')}
      {(isAgent || nodes.some(isChatting)) && tab('chat', 'Chat')}
      {isAgent && tab('steps', 'Steps')}
      {tab('artifacts', 'Artifacts')}
      {tab('log', 'Run log')}
      {tab('spec', 'Definition')}
    </nav>
  );
}
