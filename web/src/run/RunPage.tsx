import { type ReactNode, Suspense } from 'react';
import { NavLink, Outlet, useParams } from 'react-router';
import { childRunPath, runPath } from '../api/paths.ts';
import { Loading } from '../components/States.tsx';
import type { RunContext } from './context.ts';

export function RunPage(): ReactNode {
  const { name = '', dagRunId = '', childId } = useParams();
  const rootPath = runPath({ name, dagRunId });
  const path = childId ? childRunPath(rootPath, childId) : rootPath;
  return (
    <div className="page stack">
      <h1>{name}</h1>
      <nav className="tabs" aria-label="Run">
        <NavLink to={`${path}/actions`}>Actions</NavLink>
      </nav>
      <Suspense fallback={<Loading />}>
        <Outlet key={path} context={{ path, rootPath } satisfies RunContext} />
      </Suspense>
    </div>
  );
}
