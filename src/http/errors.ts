import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { ErrorBody } from '../api/schemas/common.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { logError } from '../services/runs/background.ts';
import { AlreadyExists, Failure, Refusal, StoreFailure } from '../values/failure.ts';
import type { HttpContext } from './route.ts';

/** An answer that has no `Refusal` kind of its own. */
export class ApiError extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
    readonly details?: ErrorBody['details'],
  ) {
    super(message);
  }
}

const answers: Record<Refusal['kind'], [ContentfulStatusCode, string]> = {
  invalid: [400, 'bad_request'],
  // 413 is for a body that was not read. This one was, and a limit of the run turned it down.
  'too-large': [400, 'bad_request'],
  forbidden: [403, 'forbidden'],
  'not-found': [404, 'not_found'],
  conflict: [409, 'conflict'],
};

export function answerError(engine: Engine, c: HttpContext, error: unknown): Response {
  const expected = asApiError(error, c.req.method);
  if (!expected) logError(engine, error, `${c.req.method} ${c.req.path}`);
  const { status, code, message, details } = expected ?? internalError(error);
  return c.json({ code, message, details }, status);
}

/** The cause stays in the log, since it names the database, and the caller may not have been identified. */
function internalError(error: unknown): ApiError {
  return error instanceof StoreFailure
    ? new ApiError(503, 'store_unavailable', "The store cannot be used just now; the cause is in the server's log")
    : new ApiError(500, 'internal_error', 'An unexpected error occurred');
}

function asApiError(error: unknown, method: string): ApiError | undefined {
  if (error instanceof ApiError) return error;
  if (error instanceof AlreadyExists) return new ApiError(409, 'already_exists', error.message);
  if (error instanceof Refusal) return new ApiError(...answers[error.kind], error.message);
  // A `Failure` with a cause comes from the store. Any other is blamed on the request, if it sent anything.
  if (!(error instanceof Failure) || error.cause !== undefined) return undefined;
  if (method === 'GET') return new ApiError(500, 'internal_error', error.message);
  return new ApiError(400, 'bad_request', error.message);
}
