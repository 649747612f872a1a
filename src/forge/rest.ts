import { type Dispatcher, fetch, type Response } from 'undici';
import { proxiedBy } from '../process/proxy-dispatcher.ts';
import { Failure, messageOf } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';

const TIMEOUT_MS = 60_000;
const LOG_TAIL_BYTES = 6 * 1024;
const REMEMBERED_PAGES = 2000;
/** What GitHub asks for when a limit names no time. */
const UNSTATED_PAUSE_MS = 60_000;

/** The forge answered, and said no. */
class ForgeRefusal extends Failure {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The forge is down, out of reach or at a rate limit, so a later try may work. */
export class ForgeUnavailable extends Failure {
  constructor(
    message: string,
    readonly retryAt = 0,
  ) {
    super(message);
  }
}

export interface RestAccess {
  /** The root of the API, without a slash at its end. */
  readonly api: string;
  readonly authorization: string;
  readonly variables: Variables;
  readonly signal: AbortSignal;
}

interface Page {
  readonly etag: string | null;
  readonly body: unknown;
  readonly next?: string;
}

/** By login and URL, for conditional requests, which GitHub does not count against its limit. */
const pages = new Map<string, Page>();
/** By login, until when its rate limit holds. */
const pauses = new Map<string, number>();
let dispatcher: Dispatcher | undefined;

/** The JSON API of a forge: paging, conditional requests and rate limits. */
export class Rest {
  private readonly login: string;

  constructor(private readonly access: RestAccess) {
    this.login = `${access.api} ${access.authorization}`;
  }

  async get<T>(path: string): Promise<T> {
    return (await this.page(this.access.api + path)).body as T;
  }

  async *pages<T>(path: string): AsyncGenerator<T> {
    const url = new URL(this.access.api + path);
    for (let query: string | undefined = url.search; query !== undefined; ) {
      // Only the query of a link is followed, so the login goes to no other address.
      url.search = query;
      const { body, next }: Page = await this.page(url.href);
      yield body as T;
      query = next && new URL(next, url).search;
    }
  }

  async list<T, Body = T[]>(path: string, itemsOf = (body: Body): T[] | null => body as T[]): Promise<T[]> {
    const items: T[] = [];
    for await (const body of this.pages<Body>(path)) items.push(...(itemsOf(body) ?? []));
    return items;
  }

  send<T>(method: 'POST' | 'PATCH', path: string, body: object): Promise<T> {
    const init = { method, body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    return this.request(this.access.api + path, init, (response) => response.json() as Promise<T>);
  }

  /** The end of a text, however long it is. */
  tail(path: string): Promise<string> {
    return this.request(this.access.api + path, {}, async ({ body }) => {
      let end = Buffer.alloc(0);
      for await (const chunk of body ?? []) end = Buffer.concat([end, chunk]).subarray(-LOG_TAIL_BYTES);
      return end.toString();
    });
  }

  private async page(url: string): Promise<Page> {
    const key = `${this.login} ${url}`;
    const known = pages.get(key);
    const page = await this.request(
      url,
      known?.etag ? { headers: { 'if-none-match': known.etag } } : {},
      async (reply) => {
        const next = /<([^>]+)>; *rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
        if (known && reply.status === 304) return { ...known, next: next ?? known.next };
        return { etag: reply.headers.get('etag'), body: await reply.json(), next };
      },
    );
    pages.delete(key);
    // A full page keeps its tag when another page comes to follow it, so it is always read anew.
    if (page.etag && (page.next || !isFull(page.body, url))) pages.set(key, page);
    if (pages.size > REMEMBERED_PAGES) pages.delete(pages.keys().next().value ?? '');
    return page;
  }

  private async request<T>(
    url: string,
    init: { method?: string; body?: string; headers?: Record<string, string> },
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { authorization, variables, signal } = this.access;
    const { host, pathname } = new URL(url);
    const limited = (until: number): Failure => new ForgeUnavailable(`the rate limit of ${host} is reached`, until);
    const pausedUntil = pauses.get(this.login) ?? 0;
    if (pausedUntil > Date.now()) throw limited(pausedUntil);
    dispatcher ??= proxiedBy(variables);
    try {
      const response = await fetch(url, {
        ...init,
        headers: { accept: 'application/json', 'user-agent': 'reprise', authorization, ...init.headers },
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
        dispatcher,
      });
      const { status, statusText } = response;
      if (response.ok || status === 304) return await read(response);
      const said = reasonIn(await response.text()) ?? statusText;
      const until = pauseAskedBy(response, said);
      if (until) pauses.set(this.login, until);
      if (until) throw limited(until);
      const message = `${host} answered ${status} to ${init.method ?? 'GET'} ${pathname}: ${said}`;
      throw status >= 500 ? new ForgeUnavailable(message) : new ForgeRefusal(message, status);
    } catch (error) {
      if (error instanceof Failure || signal.aborted) throw error;
      throw new ForgeUnavailable(`could not read from ${host}: ${messageOf((error as Error).cause ?? error)}`);
    }
  }
}

/** For a `catch`: gives `undefined` for a refusal with one of these statuses. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ForgeRefusal && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

function isFull(body: unknown, url: string): boolean {
  return Array.isArray(body) && String(body.length) === new URL(url).searchParams.get('per_page');
}

function reasonIn(text: string): string | undefined {
  try {
    const { message, errors } = JSON.parse(text) as { message?: string; errors?: { message?: string }[] | null };
    return [message, ...(errors ?? []).map((each) => each.message)].filter(Boolean).join(': ') || undefined;
  } catch {
    return undefined;
  }
}

function pauseAskedBy({ status, headers }: Response, said: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const seconds = Number(headers.get('retry-after'));
  if (seconds > 0) return Date.now() + seconds * 1000;
  const reset = headers.get('x-ratelimit-remaining') === '0' && Number(headers.get('x-ratelimit-reset')) * 1000;
  if (reset) return reset;
  return status === 429 || /rate limit/i.test(said) ? Date.now() + UNSTATED_PAUSE_MS : undefined;
}
