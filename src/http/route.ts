import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type * as z from 'zod';
import type { Actor } from '../run/events.ts';
import type { Engine } from '../runtime/context/engine.ts';
import type { Caller, Need } from '../services/access/roles.ts';
import type { OidcSettings } from '../settings/oidc-settings.ts';
import type { ServerSettings } from '../settings/server-settings.ts';
import type { LoginThrottle } from './guards/login-throttle.ts';

export { type Need, READ, RUN, WRITE } from '../services/access/roles.ts';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** A method and a path below `/api/v1`, with `{name}` for a path parameter. */
export type Endpoint = `${Method} ${string}`;

/** One description serves the guard, the checks on input, the handler's types and the OpenAPI document. */
export interface RouteSpec<Query = unknown, Body = unknown, Result = unknown> {
  readonly summary: string;
  /** `public` routes check for themselves whatever needs checking. */
  readonly needs: Need | 'public';
  readonly query?: z.ZodObject & z.ZodType<Query>;
  /** JSON. An empty body reads as `{}`. */
  readonly body?: z.ZodType<Body>;
  /** The handler calls `limitBody` itself, once it has checked its own credential. */
  readonly readsOwnBody?: boolean;
  /** The handler honours an `Idempotency-Key`. */
  readonly isRepeatable?: boolean;
  readonly response?: z.ZodType<Result>;
  /** The media type of an answer that is not JSON. */
  readonly produces?: string;
  readonly status?: 200 | 201 | 204;
}

export interface Call<Query = unknown, Body = unknown> {
  readonly api: Api;
  readonly engine: Engine;
  readonly c: HttpContext;
  /** `caller` and `actor` must not be read on a public route. */
  readonly caller: Caller;
  readonly actor: Actor;
  readonly query: Query;
  readonly body: Body;
  /** Empty when the route has no such parameter. */
  param(name: string): string;
}

export interface Route extends Omit<RouteSpec, 'query'> {
  readonly method: Lowercase<Method>;
  readonly path: string;
  readonly query?: z.ZodObject;
  handle(call: Call): Promise<unknown>;
}

export type Handler<Query, Body, Result> = (call: Call<Query, Body>) => Promise<NoInfer<Result> | Response>;

/** A handler returns what `response` describes, nothing for an empty answer, or a `Response` of its own. */
export function route<Query, Body, Result = void>(
  endpoint: Endpoint,
  spec: RouteSpec<Query, Body, Result>,
  handle: Handler<Query, Body, Result>,
): Route {
  const [method = '', path = ''] = endpoint.split(' ');
  return { ...spec, method: method.toLowerCase() as Route['method'], path, handle };
}

/** What every route of one server shares. */
export interface Api {
  readonly engine: Engine;
  readonly settings: ServerSettings;
  readonly oidc?: OidcSettings;
  readonly version: string;
  readonly startedAt: number;
  readonly loginThrottle: LoginThrottle;
}

export type HttpEnv = { Bindings: HttpBindings };
export type HttpContext = Context<HttpEnv>;

export const API_PREFIX = '/api/v1';
