import { FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from './Badge.tsx';

/** The repository of a workflow or a run, by its folder's name. */
export function RepositoryBadge({ of: { repository } }: { of: { readonly repository?: string } }): ReactNode {
  if (!repository) return null;
  return (
    <span title={repository}>
      <Badge>
        <FolderGit2 /> {repository.split('/').at(-1)}
      </Badge>
    </span>
  );
}
