import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  type EventReader,
  type Listener,
  OpenCalls,
  type ReaderResult,
  textIn,
  UNFINISHED,
  withLineEnd,
} from './reader.ts';

/** Reads `cline --json`. */
export function clineReader(listener: Listener): EventReader {
  const calls = new OpenCalls(listener);
  /** While it approves everything, the agent answers through a tool, and the result only wraps that in a receipt. */
  let submitted: string | undefined;
  let errorClass = '';
  let result: JsonObject | undefined;

  function readAgentEvent(event: JsonObject): void {
    const { type, contentType, toolCallId: id } = event;
    if (type === 'error') errorClass = textIn(event.errorClass);
    if (type === 'content_end' && contentType === 'text') listener.activity('says', textIn(event.text));
    if (type === 'content_start' && contentType === 'tool') {
      if (event.toolName === 'submit_and_exit') submitted = textIn(objectIn(event.input).summary);
      calls.open(id, event.toolName, event.input);
    }
    if (type === 'content_end' && contentType === 'tool') {
      const error = textIn(event.error);
      calls.close(id, { error, isDenied: error.includes('requires approval in a TTY session') });
    }
  }

  return {
    recognises: ({ type, ts }): boolean => typeof type === 'string' && typeof ts === 'string',

    read(event): void {
      if (event.type === 'agent_event') readAgentEvent(objectIn(event.event));
      if (event.type === 'run_result') result = event;
    },

    isFinished: (): boolean => result !== undefined,

    conclude(): ReaderResult {
      if (!result) return { failure: UNFINISHED };
      if (result.finishReason === 'completed') return { reply: withLineEnd(submitted ?? textIn(result.text)) };
      const failure = textIn(result.text) || textIn(result.finishReason) || 'an error';
      return { failure, unavailable: errorClass === 'auth' ? { reason: 'not-logged-in' } : undefined };
    },
  };
}
