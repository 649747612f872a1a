import { Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Worker, WorkerList, WorkerRun } from '../../../src/api/schemas/workers.ts';
import { displayName } from '../../../src/workflow/full-name.ts';
import { childRunPath, runPath } from '../api/paths.ts';
import { useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Empty, Loaded, Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { useTitle } from '../shell/title.ts';
import { MoveRun } from './MoveRun.tsx';

/** A worker comes and goes with no event to say so. */
const EVERY_MS = 3000;
const NAMED_RUNS = 10;

export function WorkersPage(): ReactNode {
  useTitle('Workers');
  const query = useLive<WorkerList>('/workers', { everyMs: EVERY_MS });
  return (
    <div className="page stack narrow">
      <h1 className="page-title">Workers</h1>
      <Loaded query={query}>
        {({ shared, workers, stranded }) => (
          <>
            <div className="card">
              {workers.length > 0 ? <WorkerTable workers={workers} /> : <None shared={shared} />}
            </div>
            {stranded.length > 0 && <h2>Waiting for a worker</h2>}
            {stranded.map((run) => (
              <Notice key={runPath(run)} tone="warning">
                <div className="row">
                  <div className="grow">
                    <RunLink run={run} />
                    <div>{inScreenWords(run.message)}</div>
                  </div>
                  <MoveRun run={run} workers={workers} />
                </div>
              </Notice>
            ))}
          </>
        )}
      </Loaded>
    </div>
  );
}

function None({ shared }: { shared: boolean }): ReactNode {
  return (
    <Empty icon={Server} title={shared ? 'No worker is up' : 'Everything runs on this machine'}>
      <p>
        Start <code>reprise worker</code> on each machine, with the same <code>REPRISE_DATABASE_URL</code> as this
        server.
      </p>
    </Empty>
  );
}

function WorkerTable({ workers }: { workers: readonly Worker[] }): ReactNode {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Worker</th>
          <th>Labels</th>
          <th>Runs</th>
          <th className="wide-only">Filesystem</th>
          <th className="wide-only tight">Started</th>
        </tr>
      </thead>
      <tbody>
        {workers.map((worker) => (
          <WorkerRow key={[worker.id, worker.host, worker.startedAt].join()} worker={worker} />
        ))}
      </tbody>
    </table>
  );
}

function WorkerRow({ worker }: { worker: Worker }): ReactNode {
  return (
    <tr>
      <td>
        <strong>{worker.id}</strong> {worker.draining && <Badge tone="warning">Stopping</Badge>}
        <div className="muted small">{worker.host}</div>
      </td>
      <td>
        <div className="row wrap">
          {Object.entries(worker.labels).map(([name, value]) => (
            <Badge key={name}>{`${name}=${value}`}</Badge>
          ))}
        </div>
      </td>
      <td>
        {worker.runs.length} of {worker.maxActiveRuns}
        {worker.runs.slice(0, NAMED_RUNS).map((run) => (
          <div key={runPath(run)} className="small">
            <RunLink run={run} />
          </div>
        ))}
      </td>
      <td className="wide-only muted mono">{worker.filesystem}</td>
      <td className="wide-only tight muted">
        <Ago at={worker.startedAt} />
      </td>
    </tr>
  );
}

function RunLink({ run }: { run: WorkerRun }): ReactNode {
  return (
    <Link to={run.root ? childRunPath(runPath(run.root), run.dagRunId) : runPath(run)}>
      {displayName(run.name)} <code>{run.dagRunId}</code>
    </Link>
  );
}
