import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  describeCall,
  type EventReader,
  type Listener,
  type ReaderResult,
  textIn,
  textOfBlocks,
  UNFINISHED,
  withLineEnd,
} from './reader.ts';

/** Reads `cursor-agent -p --output-format stream-json`. */
export function cursorReader({ activity, denied, tools }: Listener): EventReader {
  let message: string | undefined;
  let result: JsonObject | undefined;

  /** A call is `{shellToolCall: {args, result}}`, and a result has one key that says how it ended. */
  function readCall({ subtype, call_id: id, tool_call: call }: JsonObject): void {
    const [name = '', body] = Object.entries(objectIn(call)).find(([key]) => key.endsWith('ToolCall')) ?? [];
    const { args, result: outcome } = objectIn(body);
    const refusal = Object.entries(objectIn(outcome)).find(([key]) => /^rejected$|permissionDenied$/i.test(key));
    const tool = name.replace(/ToolCall$/, '');
    const description = describeCall(tool, args ?? refusal?.[1]);
    if (subtype === 'started') activity('tool', description);
    if (subtype === 'started') tools?.started(id, tool);
    if (subtype === 'completed') tools?.ended(id, !('success' in objectIn(outcome)));
    if (refusal) denied(description);
  }

  return {
    recognises: (event): boolean => typeof event.type === 'string' && typeof event.session_id === 'string',

    read(event): void {
      if (event.type === 'assistant') {
        message = textOfBlocks(objectIn(event.message).content);
        activity('says', message);
      }
      if (event.type === 'tool_call') readCall(event);
      if (event.type === 'result') result = event;
    },

    isFinished: (): boolean => result !== undefined,

    conclude(): ReaderResult {
      if (!result) return { failure: UNFINISHED };
      if (result.is_error) return { failure: textIn(result.result) || 'an error' };
      // The result's own text is every message of the turn, run together.
      return { reply: withLineEnd(message || textIn(result.result)) };
    },
  };
}
