import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { errorBody } from '../api/schemas/common.ts';
import type { Actor } from '../run/events.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { fullFileName } from '../runtime/definition/directory.ts';
import { actorOf, type Caller } from '../services/access/roles.ts';
import { resolveRunName } from '../services/runs/read-runs.ts';
import { messageOf, Refusal } from '../values/failure.ts';
import { parseStrictObject } from '../workflow/forms/strict-json.ts';
import { ApiError } from './errors.ts';
import { authorise } from './guards/caller.ts';
import { idempotencyHeader } from './idempotency.ts';
import { API_PREFIX, type Api, type HttpContext, type HttpEnv, type Route } from './route.ts';
import { describeIssue } from './schema-errors.ts';

export const MOST_BODY_BYTES = 16 * 2 ** 20;
const MAX_PUBLIC_BODY_BYTES = 16 * 1024;

type Params = Readonly<Record<string, string | undefined>>;

export function mountRoute(app: OpenAPIHono<HttpEnv>, api: Api, group: string, route: Route): void {
  app.openAPIRegistry.registerPath(describe(route, group));
  const path = api.settings.basePath + API_PREFIX + route.path.replace(/\{(\w+)\}/g, ':$1');
  app.on(route.method, path, (c) => answer(api, route, c));
}

async function answer(api: Api, route: Route, c: HttpContext): Promise<Response> {
  // The credential comes first, so that a stranger cannot make the server hold a large body.
  const known = route.needs === 'public' ? undefined : await authorise(api, c, route.needs);
  // To ignore it would stop or delete this server's run in place of another's.
  if (c.req.queries('remoteNode')?.some((node) => node !== '' && node !== 'local')) {
    throw new Refusal('invalid', 'Reprise has no remote nodes; leave remoteNode out, and call that server itself');
  }
  if (route.method !== 'get' && !route.readsOwnBody) {
    await limitBody(c, known ? MOST_BODY_BYTES : MAX_PUBLIC_BODY_BYTES);
  }
  const params = await withFullNames(api.engine, route, c.req.param());
  const result = await route.handle({
    api,
    engine: api.engine,
    c,
    get caller(): Caller {
      if (!known) throw new Error('a public route has no caller');
      return known;
    },
    get actor(): Actor {
      return actorOf(this.caller);
    },
    query: route.query && checked(route.query, queryOf(c), 'query'),
    body: route.body && (await bodyOf(c, route.body)),
    param: (name): string => params[name] ?? '',
  });
  if (result instanceof Response) return result;
  const { status = 200 } = route;
  return result === undefined || status === 204 ? c.body(null, status) : c.json(result, status);
}

/** A path may name a repository's workflow as people do, without its tag. Handlers get the full name. */
async function withFullNames(engine: Engine, { path }: Route, params: Params): Promise<Params> {
  const { name, dagRunId, fileName } = params;
  if (fileName) return { ...params, fileName: fullFileName(engine.host, fileName) };
  if (!name || !path.startsWith('/dag-runs/')) return params;
  return { ...params, name: await resolveRunName(engine, name, dagRunId === 'latest' ? undefined : dagRunId) };
}

/** Throws a 413 for a body that is larger, without holding more of it than that. */
export async function limitBody(c: HttpContext, maxSize: number, code = 'payload_too_large'): Promise<void> {
  const onError = (): never => {
    throw new ApiError(413, code, `the request body is larger than ${maxSize} bytes`);
  };
  // To count a body of unstated length, `bodyLimit` copies the request, which works only on a real `Request`.
  const { url, method, headers } = c.req.raw;
  if (!headers.has('Content-Length'))
    c.req.raw = new Request(url, { method, headers, body: c.req.raw.body, duplex: 'half' });
  await bodyLimit({ maxSize, onError })(c, async () => {});
}

/** A parameter that is repeated reads as a list with commas, and an empty one as absent. */
function queryOf(c: HttpContext): Record<string, string> {
  const entries = Object.entries(c.req.queries()).map(([name, values]) => [name, values.join()]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

async function bodyOf(c: HttpContext, schema: z.ZodType): Promise<unknown> {
  const bytes = await c.req.arrayBuffer();
  let sent: unknown;
  try {
    sent = parseStrictObject(new TextDecoder('utf-8', { fatal: true }).decode(bytes).trim() || '{}');
  } catch (error) {
    throw new Refusal('invalid', `invalid request body: ${messageOf(error)}`);
  }
  return checked(schema, sent, 'request body');
}

function checked(schema: z.ZodType, value: unknown, what: string): unknown {
  const result = schema.safeParse(value, { error: describeIssue });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new Refusal('invalid', `invalid ${what}: ${faults.slice(0, 10).join('; ')}`);
}

function describe(route: Route, group: string): RouteConfig {
  const { method, path, summary, needs, query, body, response, produces, status = 200 } = route;
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  const content = produces ? { [produces]: { schema: z.string() } } : response && json(response);
  return {
    method,
    path,
    summary,
    tags: [group],
    ...(needs === 'public' ? { security: [] } : { description: `Needs the ${needs.role} role.` }),
    request: {
      params: z.object(Object.fromEntries(names)),
      query,
      headers: route.isRepeatable ? idempotencyHeader : undefined,
      body: body && { content: json(body) },
    },
    responses: {
      [status]: { description: 'Success', content },
      default: { description: 'An error', content: json(errorBody) },
    },
  };
}

function json(schema: z.ZodType): { 'application/json': { schema: z.ZodType } } {
  return { 'application/json': { schema } };
}
