import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { paths } from '@octokit/openapi-types';

// A stand-in for GitHub. The type checker holds its paths, queries and answers to GitHub's published OpenAPI types.

type Some<T> = T extends readonly (infer Item)[]
  ? Some<Item>[]
  : T extends object
    ? { [K in keyof T]?: Some<T[K]> }
    : T;
type Answer<Operation> = Operation extends { responses: infer Responses }
  ? Responses[keyof Responses & (200 | 201)] extends { content: { 'application/json': infer Body } }
    ? Some<Body>
    : string
  : never;
type Query<Operation> = Operation extends { parameters: { query?: infer Fields } } ? NonNullable<Fields> : never;
type Sent<Operation> = Operation extends { requestBody?: { content: { 'application/json': infer Body } } }
  ? Body
  : never;
type Handler<Operation> = (
  path: Record<string, string>,
  query: Query<Operation>,
  body: Sent<Operation>,
) => Answer<Operation> | undefined;
type Routes = {
  [Path in keyof paths]?: { [Method in keyof paths[Path] & ('get' | 'post' | 'patch')]?: Handler<paths[Path][Method]> };
};

const HEAD = 'a'.repeat(40);
const PAGE_SIZE = 2;

type Pull = Answer<paths['/repos/{owner}/{repo}/pulls/{pull_number}']['get']>;
const pulls: Pull[] = [];

const routes: Routes = {
  '/repos/{owner}/{repo}': { get: ({ repo }) => ({ permissions: { pull: true, push: repo === 'shop' } }) },
  '/repos/{owner}/{repo}/issues': {
    get: (_, { labels, state }) =>
      [5, 4, 3, 2, 1].map((number) => ({
        number,
        state,
        title: `Issue ${number}`,
        body: null,
        labels: [{ name: labels }],
        pull_request: number === 3 ? { url: '' } : undefined,
      })),
  },
  '/repos/{owner}/{repo}/pulls': {
    get: (_, { head, state }) =>
      pulls
        .filter((pull) => state === 'all' && pull.head?.label === head)
        .map(({ number, head, base }) => ({ number, head, base, state: 'open' })),
    post({ owner }, _, { head, base, title, body }): Pull {
      const sides = { head: { sha: HEAD, label: `${owner}:${head}` }, base: { sha: 'b', ref: base } };
      const pull = { number: pulls.length + 1, state: 'open', title, body, mergeable: null, ...sides } as const;
      // GitHub gives an open pull request the commit of a trial merge.
      pulls.push({ ...pull, merge_commit_sha: 'trial' });
      return pull;
    },
  },
  '/repos/{owner}/{repo}/pulls/{pull_number}': {
    get: ({ pull_number }) => pulls[Number(pull_number) - 1],
    patch: ({ pull_number }, _, { body }) => Object.assign(pulls[Number(pull_number) - 1] ?? {}, { body }),
  },
  '/repos/{owner}/{repo}/pulls/{pull_number}/reviews': {
    get: () =>
      ['CHANGES_REQUESTED', 'APPROVED', 'PENDING', 'DISMISSED'].map((state, index) => ({
        id: index + 1,
        state,
        body: state,
        user: { login: 'bob' },
      })),
  },
  '/repos/{owner}/{repo}/pulls/{pull_number}/comments': {
    get: () =>
      [1, 2, 3, 4].map((id) => ({
        id,
        pull_request_review_id: id,
        body: 'Here',
        path: 'a.ts',
        original_line: id,
        diff_hunk: '+x',
        user: { login: 'bob' },
      })),
  },
  '/repos/{owner}/{repo}/issues/{issue_number}/comments': {
    get: () => ['eve', 'lint[bot]', 'other[bot]'].map((login, id) => ({ id, body: 'Do', user: { login } })),
  },
  '/repos/{owner}/{repo}/collaborators/{username}/permission': {
    get: ({ username = '' }) =>
      username.endsWith('[bot]') ? undefined : { permission: username === 'bob' ? 'write' : 'read' },
  },
  '/repos/{owner}/{repo}/commits/{ref}/check-runs': {
    get: () => ({
      check_runs: (['failure', 'skipped', null] as const).map((conclusion, id) => ({
        id,
        name: `job ${id}`,
        conclusion,
        output: { title: null, summary: null },
        app: { slug: 'github-actions' },
      })),
    }),
  },
  '/repos/{owner}/{repo}/commits/{ref}/status': {
    get: () => ({ statuses: [{ id: 9, context: 'deploy', state: 'error', description: 'No room' }] }),
  },
  '/repos/{owner}/{repo}/actions/jobs/{job_id}/logs': { get: () => `${'noise\n'.repeat(50_000)}1 test failed\n` },
};

export class StandInGitHub {
  /** The status of each answer so far. */
  readonly statuses: number[] = [];
  /** In seconds since the epoch. */
  limitedUntil?: number;
  /** Logs are kept at another origin, which must not get the token. */
  private readonly storage = createServer((request, response) => {
    response.end(request.headers.authorization ? 'leaked' : this.log);
  });
  private readonly server = createServer((request, response) => void this.answer(request, response));
  private log = '';

  get host(): string {
    return hostOf(this.server);
  }

  async listen(): Promise<void> {
    await Promise.all([this.server, this.storage].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
  }

  close(): void {
    for (const each of [this.server, this.storage]) each.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, body?: unknown, headers = {}): void => {
      this.statuses.push(status);
      response.writeHead(status, headers).end(JSON.stringify(body));
    };
    if (request.headers.authorization !== 'Bearer from-gh') return send(401, { message: 'Bad credentials' });
    if (this.limitedUntil) return send(403, {}, { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': this.limitedUntil });
    const url = new URL(request.url ?? '', `http://${this.host}`);
    const body = await handle(request, url);
    if (body === undefined) return send(404, { message: 'Not Found' });
    if (typeof body === 'string') {
      this.log = body;
      return send(302, undefined, { location: `http://${hostOf(this.storage)}/log` });
    }
    const page = Number(url.searchParams.get('page') ?? 1);
    const shown = Array.isArray(body) ? body.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE) : body;
    url.searchParams.set('page', String(page + 1));
    const link = Array.isArray(body) && body.length > page * PAGE_SIZE ? { link: `<${url}>; rel="next"` } : {};
    const etag = `"${createHash('sha256').update(JSON.stringify(shown)).digest('hex')}"`;
    return request.headers['if-none-match'] === etag ? send(304) : send(200, shown, { etag, ...link });
  }
}

async function handle(request: IncomingMessage, url: URL): Promise<unknown> {
  for (const [path, methods] of Object.entries(routes)) {
    const match = new RegExp(`^/api/v3${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(decodeURI(url.pathname));
    if (!match) continue;
    const handler = (methods as Record<string, (...given: unknown[]) => unknown>)[request.method?.toLowerCase() ?? ''];
    return handler?.(
      match.groups,
      Object.fromEntries(url.searchParams),
      request.method !== 'GET' && (await json(request)),
    );
  }
  return undefined;
}

function hostOf(server: Server): string {
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
