import type { components } from '@octokit/openapi-types';
import type { CiResult, PullRequestState, ReviewComment } from '../run/pull-request-reading.ts';
import { Failure } from '../values/failure.ts';
import type { Issue, NewPullRequest } from './forge.ts';
import type { Rest } from './rest.ts';

export type Schemas = components['schemas'];

/** A list gives less of a pull request than reading one does. */
export type PullRequestJson = Schemas['pull-request-simple'] & Partial<Pick<Schemas['pull-request'], 'mergeable'>>;

/** The part of GitHub's API that Gitea has too, with the same paths and fields. */
export class SharedApi {
  protected readonly repo: string;

  constructor(
    protected readonly rest: Rest,
    protected readonly url: string,
    protected readonly owner: string,
    name: string,
  ) {
    this.repo = `/repos/${owner}/${name}`;
  }

  async checkAccess(): Promise<void> {
    const { permissions } = await this.rest.get<Schemas['full-repository']>(this.repo);
    // A GitHub App's token has no role in the repository, and is told that it may not even pull.
    if (permissions?.pull && !permissions.push) throw new Failure(`your login may not push to ${this.url}`);
  }

  async issue(number: number): Promise<Issue> {
    const issue = await this.rest.get<Schemas['issue']>(`${this.repo}/issues/${number}`);
    if (issue.pull_request) throw new Failure(`${issue.html_url} is a pull request, not an issue`);
    return issueOf(issue);
  }

  protected async openIssues(label: string, query: string): Promise<Issue[]> {
    if (label.includes(',')) throw new Failure(`a forge cannot search for a label with a comma in it: "${label}"`);
    const path = `${this.repo}/issues?state=open&labels=${encodeURIComponent(label)}&${query}`;
    const isLabel = (each: Schemas['issue']['labels'][number]): boolean =>
      (typeof each === 'string' ? each : each.name)?.toLowerCase() === label.toLowerCase();
    // Gitea answers with every issue when it does not know the label.
    const issues = (await this.rest.list<Schemas['issue']>(path)).filter(
      ({ labels, pull_request }) => !pull_request && labels.some(isLabel),
    );
    return issues.map(issueOf).sort((a, b) => a.number - b.number);
  }

  async openPullRequest(request: NewPullRequest): Promise<PullRequestState> {
    return stateOf(await this.rest.send('POST', `${this.repo}/pulls`, request));
  }

  async describe(number: number, body: string): Promise<void> {
    await this.rest.send('PATCH', `${this.repo}/pulls/${number}`, { body });
  }

  async pullRequest(number: number): Promise<PullRequestState> {
    return stateOf(await this.rest.get(`${this.repo}/pulls/${number}`));
  }

  protected async conversation(number: number): Promise<ReviewComment[]> {
    const comments = await this.rest.list<Schemas['issue-comment']>(
      `${this.repo}/issues/${number}/comments?per_page=100`,
    );
    return comments.map((comment) => commentOf('comment', comment));
  }

  protected async hasWritePermission(user: string): Promise<boolean> {
    const path = `${this.repo}/collaborators/${encodeURIComponent(user)}/permission`;
    const { permission } = await this.rest.get<Schemas['repository-collaborator-permission']>(path);
    return ['write', 'admin', 'owner'].includes(permission);
  }
}

function issueOf({ number, title, body, html_url, state }: Schemas['issue']): Issue {
  return { number, title, body: body ?? '', url: html_url, isOpen: state === 'open' };
}

export function stateOf(pull: PullRequestJson): PullRequestState {
  const state = pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed';
  return {
    number: pull.number,
    url: pull.html_url,
    state,
    description: pull.body ?? '',
    head: pull.head.sha,
    base: pull.base.sha,
    isUnmergeable: pull.mergeable === false,
    mergeCommit: (state === 'merged' && pull.merge_commit_sha) || undefined,
  };
}

interface Authored {
  readonly id: number | bigint;
  readonly user: { readonly login: string } | null;
  readonly body?: string;
}

/** Each kind has ids of its own. */
export function commentOf(kind: 'comment' | 'review' | 'line', { id, user, body }: Authored): ReviewComment {
  return { id: `${kind}:${id}`, author: user?.login ?? '', text: body ?? '' };
}

type CommitStatus = Pick<Schemas['simple-commit-status'], 'id' | 'context' | 'state' | 'description' | 'target_url'>;

export function resultOfStatus(
  commit: string,
  { id, context, state, description, target_url }: CommitStatus,
): CiResult {
  return {
    id: `status:${commit}:${id}`,
    name: context,
    outcome: state === 'pending' ? state : state === 'failure' || state === 'error' ? 'failed' : 'passed',
    summary: description || undefined,
    url: target_url || undefined,
  };
}
