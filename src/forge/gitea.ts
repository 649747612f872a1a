import type { CiResult, PullRequestState, ReviewComment } from '../run/pull-request-reading.ts';
import type { Forge, Issue } from './forge.ts';
import { unless } from './rest.ts';
import { commentOf, type PullRequestJson, resultOfStatus, type Schemas, SharedApi, stateOf } from './shared-api.ts';

/** The most that a server gives by default. */
const PAGE = 'limit=50';

interface Review extends Pick<Schemas['pull-request-review'], 'id' | 'user' | 'body' | 'state'> {
  readonly dismissed: boolean;
  readonly comments_count: number;
}

interface LineComment
  extends Pick<Schemas['pull-request-review-comment'], 'id' | 'user' | 'body' | 'path' | 'diff_hunk'> {
  /** Its line in the new file and in the old one. One of them is 0. */
  readonly position: number;
  readonly original_position: number;
  readonly resolver: object | null;
}

interface Status extends Omit<Schemas['simple-commit-status'], 'state'> {
  readonly status: string;
}

/** Gitea, and Forgejo, which has the same API. */
export class Gitea extends SharedApi implements Forge {
  issues(label: string): Promise<Issue[]> {
    return this.openIssues(label, `type=issues&${PAGE}`);
  }

  async pullRequestsFrom(branch: string, since: number): Promise<PullRequestState[]> {
    const found: PullRequestJson[] = [];
    // It cannot search by branch. The newest come first, and `label` keeps the name of a branch that is deleted.
    for await (const pulls of this.rest.pages<PullRequestJson[]>(`${this.repo}/pulls?state=all&${PAGE}`)) {
      found.push(...pulls.filter(({ head, base }) => head.label === branch && head.repo?.id === base.repo.id));
      if (pulls.some(({ created_at }) => Date.parse(created_at) < since)) break;
    }
    return found.map(stateOf);
  }

  async comments(number: number): Promise<ReviewComment[]> {
    const path = `${this.repo}/pulls/${number}/reviews`;
    const comments: ReviewComment[] = [];
    for (const review of await this.numberedPages(path, (body: Review[]) => body)) {
      if (review.state === 'PENDING' || review.dismissed) continue;
      if (review.state !== 'APPROVED') comments.push(commentOf('review', review));
      const lines =
        review.comments_count > 0 ? await this.rest.get<LineComment[]>(`${path}/${review.id}/comments`) : [];
      for (const each of lines.filter(({ resolver }) => !resolver)) {
        const line = each.position || each.original_position;
        comments.push({ ...commentOf('line', each), path: each.path, line, hunk: each.diff_hunk });
      }
    }
    return [...comments, ...(await this.conversation(number))];
  }

  async ciResults(commit: string): Promise<CiResult[]> {
    const path = `${this.repo}/commits/${commit}/status`;
    const statuses = await this.numberedPages(path, (body: { statuses: Status[] | null }) => body.statuses);
    return statuses.map(({ status, target_url: link, ...each }) => {
      // Its own Actions link by a path alone.
      const target_url = link?.startsWith('/') ? new URL(link, this.url).href : link;
      return resultOfStatus(commit, { ...each, state: status, target_url });
    });
  }

  /** Only Gitea's own Actions keep a log there. Their statuses link to the job's page. */
  async logOf(commit: string, { url }: CiResult): Promise<string | undefined> {
    const page = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url ?? '')?.[0];
    if (!page) return undefined;
    const actions = `${this.repo}/actions`;
    const read = async (): Promise<string | undefined> => {
      const runs = await this.rest.get<{ workflow_runs: { id: number }[] }>(`${actions}/runs?head_sha=${commit}`);
      for (const { id } of runs.workflow_runs) {
        const { jobs } = await this.rest.get<{ jobs: Schemas['job'][] }>(`${actions}/runs/${id}/jobs?${PAGE}`);
        const job = jobs.find(({ html_url }) => html_url?.endsWith(page));
        if (job) return this.rest.tail(`${actions}/jobs/${job.id}/logs`);
      }
      return undefined;
    };
    return read().catch(unless(403, 404));
  }

  async canWrite(user: string): Promise<boolean> {
    // Only a repository's admin may ask for another's permission.
    const answer = await this.hasWritePermission(user).catch(unless(403, 404));
    if (answer !== undefined) return answer;
    // Those who can be assigned are the writers, except in an organisation, where a team of readers can be too.
    if (await this.isOfOrganisation()) return false;
    const assignees = await this.rest.get<Schemas['simple-user'][]>(`${this.repo}/assignees`);
    return assignees.some(({ login }) => login === user);
  }

  /** Asking for the teams of a person's repository is refused with a status of its own. */
  private async isOfOrganisation(): Promise<boolean> {
    const teams = await this.rest
      .get(`${this.repo}/teams`)
      .catch(unless(403))
      .then(() => true, unless(405));
    return teams === true;
  }

  /** For the lists that have pages but no `Link` header. */
  private async numberedPages<T, Body>(path: string, itemsOf: (body: Body) => T[] | null): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page += 1) {
      const more = itemsOf(await this.rest.get<Body>(`${path}?${PAGE}&page=${page}`)) ?? [];
      if (more.length === 0) return items;
      items.push(...more);
    }
  }
}
