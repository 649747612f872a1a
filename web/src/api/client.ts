import { inScreenWords } from '../format/messages.ts';

/** The server's answer to a request that it refused, in the screen's words. `status` is 0 when it could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details?: Record<string, unknown>,
  ) {
    super(message);
  }
}

/** The URL of an API path such as `/dag-runs`, under the server's base path. */
export function apiUrl(path: string): string {
  return new URL(`api/v1${path}`, document.baseURI).href;
}

/** A template tag that encodes each value as one segment of a path. */
export function segments(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** Adds to a path's query string the values that are set. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return pairs.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(pairs)}`;
}

/** Resolves to a successful response, and rejects with an `ApiError` otherwise. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(apiUrl(path), init).catch((error: unknown) => {
    throw init?.signal?.aborted ? error : new ApiError(0, 'unreachable', 'The server cannot be reached.');
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    body.code,
    inScreenWords(body.message ?? `The server answered ${response.status}.`),
    body.details,
  );
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await request(path, { signal })).json();
}

export async function send<T = unknown>(
  method: 'POST' | 'PUT' | 'DELETE',
  path: string,
  body: unknown = {},
): Promise<T> {
  const headers = { 'Content-Type': 'application/json' };
  const text = await (await request(path, { method, headers, body: JSON.stringify(body) })).text();
  return text ? JSON.parse(text) : (undefined as T);
}
