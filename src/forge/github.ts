import type { operations } from '@octokit/openapi-types';
import type { CiResult, PullRequestState, ReviewComment } from '../run/pull-request-reading.ts';
import type { Forge, Issue } from './forge.ts';
import { unless } from './rest.ts';
import { commentOf, type PullRequestJson, resultOfStatus, type Schemas, SharedApi, stateOf } from './shared-api.ts';

const PAGE = 'per_page=100';

type CheckRuns = operations['checks/list-for-ref']['responses'][200]['content']['application/json'];

export class GitHub extends SharedApi implements Forge {
  issues(label: string): Promise<Issue[]> {
    return this.openIssues(label, PAGE);
  }

  async pullRequestsFrom(branch: string): Promise<PullRequestState[]> {
    const head = encodeURIComponent(`${this.owner}:${branch}`);
    return (await this.rest.list<PullRequestJson>(`${this.repo}/pulls?state=all&head=${head}&${PAGE}`)).map(stateOf);
  }

  async comments(number: number): Promise<ReviewComment[]> {
    const pull = `${this.repo}/pulls/${number}`;
    const reviews = await this.rest.list<Schemas['pull-request-review']>(`${pull}/reviews?${PAGE}`);
    const lines = await this.rest.list<Schemas['pull-request-review-comment']>(`${pull}/comments?${PAGE}`);
    const standing = reviews.filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED');
    return [
      ...standing.filter(({ state }) => state !== 'APPROVED').map((review) => commentOf('review', review)),
      ...lines
        .filter(({ pull_request_review_id: review }) => review === null || standing.some(({ id }) => id === review))
        .map((comment) => ({
          ...commentOf('line', comment),
          path: comment.path,
          line: comment.line ?? comment.original_line ?? undefined,
          hunk: comment.diff_hunk,
        })),
      ...(await this.conversation(number)),
    ];
  }

  async ciResults(commit: string): Promise<CiResult[]> {
    const path = `${this.repo}/commits/${commit}`;
    const runs = await this.rest.list(`${path}/check-runs?${PAGE}`, (body: CheckRuns) => body.check_runs);
    const statuses = await this.rest.list(
      `${path}/status?${PAGE}`,
      (body: Schemas['combined-commit-status']) => body.statuses,
    );
    return [...runs.map(resultOfRun), ...statuses.map((status) => resultOfStatus(commit, status))];
  }

  async logOf(_commit: string, { job }: CiResult): Promise<string | undefined> {
    if (job === undefined) return undefined;
    return this.rest.tail(`${this.repo}/actions/jobs/${job}/logs`).catch(unless(403, 404, 410));
  }

  async canWrite(user: string): Promise<boolean> {
    return (await this.hasWritePermission(user).catch(unless(404))) ?? false;
  }
}

function resultOfRun({ id, name, conclusion, output, html_url, app }: Schemas['check-run']): CiResult {
  // A job that was cancelled, or that needs a person's leave, says nothing of the change.
  const isUndecided = conclusion === null || conclusion === 'cancelled' || conclusion === 'action_required';
  return {
    id: `check:${id}`,
    name,
    outcome: isUndecided ? 'pending' : conclusion === 'failure' || conclusion === 'timed_out' ? 'failed' : 'passed',
    summary: [output.title, output.summary].filter(Boolean).join('\n') || undefined,
    url: html_url ?? undefined,
    // A job of GitHub Actions has the id of its check run.
    job: app?.slug === 'github-actions' ? Number(id) : undefined,
  };
}
