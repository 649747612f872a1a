import type * as z from 'zod';
import type { Need } from '../engine/access/needs.ts';
import type { Caller } from '../engine/access/roles.ts';
import type { Engine } from '../engine/engine.ts';
import type { Actor } from '../run/events.ts';
import type { Api, HttpContext } from './api.ts';

export { type Need, READ, RUN, WRITE } from '../engine/access/needs.ts';

/** One description serves the guard, the checks on input, the handler's types and the OpenAPI document. */
export interface RouteSpec<Query = unknown, Body = unknown, Result = unknown> {
  readonly method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  /** Below `/api/v1`, with `{name}` for a path parameter. */
  readonly path: string;
  readonly summary: string;
  /** `public` routes check for themselves whatever needs checking. */
  readonly needs: Need | 'public';
  readonly query?: z.ZodObject & z.ZodType<Query>;
  /** JSON. An empty body reads as `{}`. */
  readonly body?: z.ZodType<Body>;
  readonly maxBodyBytes?: number;
  /** The handler calls `limitBody` itself, once it has checked its own credential. */
  readonly readsOwnBody?: boolean;
  readonly response?: z.ZodType<Result>;
  /** The media type of an answer that is not JSON. */
  readonly produces?: string;
  readonly status?: 200 | 201 | 204;
}

export interface Call<Query = unknown, Body = unknown> {
  readonly api: Api;
  readonly engine: Engine;
  readonly c: HttpContext;
  /** To read either of these two on a public route is a bug. */
  readonly caller: Caller;
  readonly actor: Actor;
  readonly query: Query;
  readonly body: Body;
  /** Empty when the route has no such parameter. */
  param(name: string): string;
}

export interface Route extends Omit<RouteSpec, 'query'> {
  readonly query?: z.ZodObject;
  handle(call: Call): Promise<unknown>;
}

export type Handler<Query, Body, Result> = (call: Call<Query, Body>) => Promise<NoInfer<Result> | Response>;

/** A handler returns what `response` describes, nothing for an empty answer, or a `Response` of its own. */
export function route<Query, Body, Result = void>(
  spec: RouteSpec<Query, Body, Result>,
  handle: Handler<Query, Body, Result>,
): Route {
  return { ...spec, handle };
}
