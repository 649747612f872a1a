import './artifacts.css';
import { FileText, PackageOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { ArtifactItem, ArtifactList } from '../../../../src/api/schemas/artifacts.ts';
import { ApiError, withQuery } from '../../api/client.ts';
import { useLive } from '../../api/queries.ts';
import { Limited } from '../../components/Limited.tsx';
import { Empty, Loaded } from '../../components/States.tsx';
import { formatBytes } from '../../format/numbers.ts';
import { useRun } from '../context.ts';
import { Preview } from './Preview.tsx';

function filesIn(items: readonly ArtifactItem[]): ArtifactItem[] {
  return items.flatMap((item) => (item.type === 'file' ? item : filesIn(item.children ?? [])));
}

function NoArtifacts(): ReactNode {
  return (
    <div className="card">
      <Empty icon={PackageOpen} title="No artifacts">
        <p>
          Files that steps write to <code>$DAG_RUN_ARTIFACTS_DIR</code> appear here.
        </p>
      </Empty>
    </div>
  );
}

export function ArtifactsTab(): ReactNode {
  const { path, run } = useRun();
  const [params] = useSearchParams();
  const everyMs = run.statusLabel === 'running' ? 2000 : undefined;
  const query = useLive<ArtifactList>(`${path}/artifacts?recursive=true`, { everyMs });
  if (query.error instanceof ApiError && query.error.status === 404) return <NoArtifacts />;
  return (
    <Loaded query={query}>
      {({ items, truncated }) => {
        const files = filesIn(items);
        const chosen = params.get('path') ?? files[0]?.path;
        if (chosen === undefined) return <NoArtifacts />;
        return (
          <div className="split">
            <nav className="card picker" aria-label="Artifacts">
              <Limited items={files}>
                {(file) => (
                  <li key={file.path}>
                    <Link
                      replace
                      to={withQuery(`${path}/artifacts`, { path: file.path })}
                      aria-current={file.path === chosen || undefined}
                      title={file.path}
                    >
                      <FileText className="muted" />
                      <span className="grow truncate">
                        <span className="muted">{file.path.slice(0, -file.name.length)}</span>
                        {file.name}
                      </span>
                      <span className="muted small">{formatBytes(file.size ?? 0)}</span>
                    </Link>
                  </li>
                )}
              </Limited>
              {truncated && <p className="card-body muted small">There are more files than can be listed.</p>}
            </nav>
            <Preview key={chosen} file={chosen} everyMs={everyMs} />
          </div>
        );
      }}
    </Loaded>
  );
}
