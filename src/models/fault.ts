import { Failure } from '../values/failure.ts';
import { isObject, type Json } from '../values/json.ts';

/** `transient` is worth another try on the same model; `overflow` only with a smaller request. */
export type FaultKind = 'transient' | 'overflow' | 'permanent';

/** One model could not answer. The next in the chain may. */
export class ModelFault extends Failure {
  constructor(
    message: string,
    readonly kind: FaultKind = 'permanent',
    /** How long the provider asked us to wait. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Anthropic's status for being overloaded. */
const OVERLOADED = 529;

export function isRetriedByTransport(status: number): boolean {
  return status === 429 || (status >= 500 && status <= 504);
}

export function faultOfStatus(status: number, body: string, retryAfterMs = 0): ModelFault {
  const message = `API error (status ${status}): ${body.trim()}`;
  if (isRetriedByTransport(status) || status === OVERLOADED) return new ModelFault(message, 'transient', retryAfterMs);
  return new ModelFault(message, isContextOverflow(status, body) ? 'overflow' : 'permanent');
}

/** An `error` member inside a reply whose own status was 200. */
export function faultOfMember(error: Json): ModelFault {
  const code = isObject(error) ? error.code : undefined;
  const body = JSON.stringify(error);
  const isStatus = typeof code === 'number' && code >= 400 && code < 600;
  return isStatus ? faultOfStatus(code, body) : new ModelFault(`API error: ${body}`, 'transient');
}

const overflowCodes = ['context_length_exceeded', 'context_window_exceeded', 'prompt_too_long', 'input_too_long'];

/** A message means an overflow when it holds every phrase of one row. */
const overflowPhrases = [
  ['context length exceeded'],
  ['maximum context length'],
  ['prompt is too long'],
  ['input is too long'],
  ['request exceeds the available context'],
  ['context window', 'exceed'],
  ['input token count', 'exceed', 'maximum'],
];

export function isContextOverflow(status: number, body: string): boolean {
  if (![400, 413, 422].includes(status)) return false;
  const parsed = parseBody(body.toLowerCase());
  return saysOverflow(parsed) || (isObject(parsed) && saysOverflow(parsed.error));
}

function saysOverflow(error: Json | undefined): boolean {
  if (typeof error === 'string') return overflowPhrases.some((row) => row.every((phrase) => error.includes(phrase)));
  if (!isObject(error)) return false;
  const hasCode = [error.code, error.type, error.status].some(
    (code) => typeof code === 'string' && overflowCodes.includes(code),
  );
  return hasCode || (typeof error.message === 'string' && saysOverflow(error.message));
}

/** A body that is not JSON stands for itself. */
export function parseBody(body: string): Json {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}
