import { Failure, messageOf } from '../values/failure.ts';
import { isObject, type Json, type JsonObject, objectIn, tryParseJson } from '../values/json.ts';

/** `transient` is worth another try on the same model; `overflow` only with a smaller request. */
type ErrorKind = 'transient' | 'overflow' | 'permanent';

/** One model failed to answer. The next in the fallback chain may succeed. */
export class ModelError extends Failure {
  constructor(
    message: string,
    readonly kind: ErrorKind = 'permanent',
    /** How long the provider asked us to wait. */
    readonly retryAfterMs = 0,
    /** The HTTP status, if the provider rejected the request. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Anthropic's status for being overloaded. */
const OVERLOADED = 529;
const TOO_LARGE = 413;

export function isRetriedByTransport(status: number): boolean {
  return [429, 500, 502, 503, 504].includes(status);
}

export function errorForStatus(status: number, body: string, retryAfterMs = 0): ModelError {
  const message = `API error (status ${status}): ${body.trim()}`;
  if (isRetriedByTransport(status) || status === OVERLOADED) {
    return new ModelError(message, 'transient', Math.max(retryAfterMs, retryDelayIn(body)), status);
  }
  return new ModelError(message, isContextOverflow(status, body) ? 'overflow' : 'permanent', 0, status);
}

/** Classifies an `error` member inside a reply whose HTTP status was 200. */
function errorForMember(error: Json): ModelError {
  const { code } = objectIn(error);
  const body = JSON.stringify(error);
  const isStatus = typeof code === 'number' && code >= 400 && code < 600;
  if (isStatus) return errorForStatus(code, body);
  return new ModelError(`API error: ${body}`, saysOverflow(error) ? 'overflow' : 'transient', 0, 200);
}

export function isContextOverflow(status: number, body: string): boolean {
  return status === TOO_LARGE || ([400, 422].includes(status) && saysOverflow(parseBody(body)));
}

/** Gemini sends no `Retry-After`. Its error has a `RetryInfo` among its details, with a delay such as `24.5s`. */
function retryDelayIn(body: string): number {
  const [reply] = [parseBody(body)].flat();
  const { details } = objectIn(objectIn(reply).error ?? reply);
  const delay = [details]
    .flat()
    .filter(isObject)
    .find(({ retryDelay }) => retryDelay)?.retryDelay;
  return Math.ceil(Number.parseFloat(String(delay)) * 1000) || 0;
}

/** Parses a body as JSON, or else returns its text. */
function parseBody(body: string): Json {
  const json = tryParseJson(body);
  return json === undefined ? body : json;
}

const overflowCodes = [
  'context_length_exceeded',
  'context_window_exceeded',
  'prompt_too_long',
  'input_too_long',
  'request_too_large',
  'exceed_context_size_error',
  // Z.AI's code for a prompt that is too long.
  '1261',
];

/** A message means an overflow when it holds every phrase of one row. */
const overflowPhrases = [
  ['context length exceeded'],
  ['maximum context length'],
  ['greater than the context length'],
  ['prompt is too long'],
  ['input is too long'],
  ['exceeds the available context'],
  ['context window', 'exceed'],
  ['input token count', 'exceed', 'maximum'],
];

/** Whether a provider's error, as text or as an object, says that the request was too large for the model. */
function saysOverflow(error: Json | undefined): boolean {
  if (typeof error === 'string') {
    const message = error.toLowerCase();
    return overflowPhrases.some((row) => row.every((phrase) => message.includes(phrase)));
  }
  if (!isObject(error)) return false;
  const hasCode = [error.code, error.type, error.status].some(
    (code) => typeof code !== 'object' && overflowCodes.includes(String(code).toLowerCase()),
  );
  return hasCode || saysOverflow(error.message) || saysOverflow(error.error);
}

/** Classifies an error that an SDK client threw or streamed. Our own failures pass through. */
export function errorFromSdk(error: unknown): Failure {
  // The SDK wraps what `Exchange` throws while a body is being read.
  for (let cause = error; cause instanceof Error; cause = cause.cause) if (cause instanceof Failure) return cause;
  if (!(error instanceof Error)) return errorForMember(error as Json);

  const payload = payloadOf(error);
  const member = isObject(payload) && errorIn(payload);
  if (member) return errorForMember(member);
  // These quote the reply, which may be large, and may be an answer that must not be shown.
  // The Responses client meets a reply that has no output with a TypeError.
  if (/^(AI_JSONParse|AI_TypeValidation|Type)Error$/.test(error.name) || error.message === 'Invalid JSON response') {
    return new ModelError("the reply could not be decoded: it is not in this provider's format", 'transient');
  }
  const isOurRequest = /^AI_(InvalidArgument|InvalidPrompt|UnsupportedFunctionality)Error$/.test(error.name);
  return new ModelError(messageOf(error), isOurRequest ? 'permanent' : 'transient');
}

/** In a Responses stream, an error is an event of its own, or part of the response that failed. */
function errorIn(payload: JsonObject): Json | undefined {
  if (isObject(payload.response)) return payload.response.error;
  return payload.error ?? (payload.type === 'error' ? payload : undefined);
}

function payloadOf(error: Error): unknown {
  const body = 'responseBody' in error ? error.responseBody : undefined;
  if (body !== undefined) return typeof body === 'string' ? parseBody(body) : body;
  return 'value' in error ? error.value : undefined;
}
