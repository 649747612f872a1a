import { messageOf } from '../values/failure.ts';
import { isObject, type Json } from '../values/json.ts';
import { faultOfMember, ModelFault, parseBody } from './fault.ts';

/** Makes sense of what an SDK client threw or put in its stream. */
export function faultOfSdk(error: unknown): ModelFault {
  // The SDK wraps what `Exchange` throws while a body is being read.
  for (let cause = error; cause instanceof Error; cause = cause.cause) if (cause instanceof ModelFault) return cause;
  if (!(error instanceof Error)) return faultOfMember(error as Json);

  const payload = payloadOf(error);
  if (isObject(payload) && payload.error) return faultOfMember(payload.error);
  // These quote the reply, which may be large, and may be an answer that must not be shown.
  if (/^AI_(JSONParse|TypeValidation)Error$/.test(error.name) || error.message === 'Invalid JSON response') {
    return new ModelFault("the reply could not be decoded: it is not in this provider's format", 'transient');
  }
  const isOurRequest = /^AI_(InvalidArgument|InvalidPrompt|UnsupportedFunctionality)Error$/.test(error.name);
  return new ModelFault(messageOf(error), isOurRequest ? 'permanent' : 'transient');
}

function payloadOf(error: Error): unknown {
  if ('responseBody' in error && typeof error.responseBody === 'string') return parseBody(error.responseBody);
  return 'value' in error ? error.value : undefined;
}
