import { displayName } from '../../../src/workflow/full-name.ts';
import './workflow.css';
import { type ReactNode, Suspense } from 'react';
import { Outlet, useParams } from 'react-router';
import type { DagPage } from '../../../src/api/schemas/workflows.ts';
import { ApiError } from '../api/client.ts';
import { workflowPath } from '../api/paths.ts';
import { useLive } from '../api/queries.ts';
import { Loaded, Loading, Notice } from '../components/States.tsx';
import { useTitle } from '../shell/title.ts';
import type { WorkflowContext } from './context.ts';
import { WorkflowHeader } from './WorkflowHeader.tsx';

export function WorkflowPage(): ReactNode {
  const { fileName: written = '' } = useParams();
  const path = workflowPath(written);
  const query = useLive<DagPage>(path, { everyMs: 5000 });
  const isGone = query.error instanceof ApiError && query.error.status === 404;
  useTitle(displayName(written));
  return (
    <Loaded query={query}>
      {(file) => {
        // The address may have the file's extension, which the name of a webhook or a draft never has.
        const workflow: WorkflowContext = { fileName: file.fileName, path, file };
        return (
          <div key={path}>
            <WorkflowHeader {...workflow} />
            <div className="page stack">
              {isGone && <Notice tone="danger">This workflow has been renamed or deleted.</Notice>}
              <Suspense fallback={<Loading />}>
                <Outlet context={workflow} />
              </Suspense>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
