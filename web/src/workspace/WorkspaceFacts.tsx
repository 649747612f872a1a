import { FolderGit2, GitBranch, GitCommitHorizontal, GitFork, GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../../../src/api/schemas/runs.ts';
import { describeLandedChecks } from '../../../src/run/views/workspace-view.ts';
import { runPath } from '../api/paths.ts';

/** The repository, base and branch of a run's workspace, where it was forked from, and what it landed. */
export function WorkspaceFacts({ name, gitWorkspace }: RunSummary): ReactNode {
  if (!gitWorkspace) return null;
  const { repo, baseName, base, branch, branchState, forkedFrom, landed, pullRequest } = gitWorkspace;
  return (
    <div className="facts">
      <span title="Repository and base">
        <FolderGit2 />
        <span className="truncate">
          {repo}, from {baseName} at <code title={base}>{base.slice(0, 12)}</code>
        </span>
      </span>
      {branchState !== 'removed' && (
        <span title="The run's branch">
          <GitBranch /> <code className="truncate">{branch}</code>
          {branchState === 'taken' && '(checked out or moved, so left alone)'}
        </span>
      )}
      {forkedFrom && (
        <Link to={runPath({ name, dagRunId: forkedFrom.id })}>
          <GitFork />
          <span className="truncate">
            Forked from round {forkedFrom.round} of {forkedFrom.id}
          </span>
        </Link>
      )}
      {pullRequest && (
        <a href={pullRequest.url}>
          <GitPullRequest /> Pull request #{pullRequest.number}, {pullRequest.state}
        </a>
      )}
      {landed && (
        <span>
          <GitCommitHorizontal /> Landed <code title={landed.commit}>{landed.commit.slice(0, 12)}</code> on{' '}
          {landed.onto}
        </span>
      )}
      {landed?.checked && <span>Checked {describeLandedChecks(landed.checked)}</span>}
    </div>
  );
}
