import { exactJsonText, parseExact } from '../../values/exact-json.ts';
import { Refusal } from '../../values/failure.ts';

export interface Payload {
  /** JSON text. */
  readonly text: string;
  readonly runId?: string;
}

/** What a run gets of a request's body: its `payload` object, else all of it if it is JSON, else `{}`. */
export function payloadOf(body: Uint8Array, contentType = ''): Payload {
  const text = jsonIn(decode(body).trim(), contentType);
  const data = parseExact(text);
  if (data === undefined) {
    if (text !== '' && /\bjson\b/i.test(contentType))
      throw new Refusal('invalid', 'invalid request body: it is not JSON');
    return { text: '{}' };
  }
  if (!(data instanceof Map)) return { text };
  const runId = data.get('dagRunId') ?? '';
  if (typeof runId !== 'string') throw new Refusal('invalid', 'invalid request body: dagRunId must be a string');
  const payload = data.get('payload');
  return { text: payload instanceof Map ? exactJsonText(payload) : text, runId: runId || undefined };
}

/** By default GitHub posts a form, with the JSON in its one field. */
function jsonIn(text: string, contentType: string): string {
  const isForm = contentType.startsWith('application/x-www-form-urlencoded') && text.startsWith('payload=');
  return isForm ? (new URLSearchParams(text).get('payload') ?? '') : text;
}

function decode(body: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw new Refusal('invalid', 'invalid request body: it is not UTF-8');
  }
}
