import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { Engine } from '../engine/engine.ts';
import type { ServerSettings } from '../settings/server-settings.ts';
import type { Guesses } from './guards/guesses.ts';

/** What every route of one server shares. */
export interface Api {
  readonly engine: Engine;
  readonly settings: ServerSettings;
  readonly version: string;
  readonly startedAt: number;
  readonly guesses: Guesses;
}

export type HttpEnv = { Bindings: HttpBindings };
export type HttpContext = Context<HttpEnv>;

export const API_PREFIX = '/api/v1';
