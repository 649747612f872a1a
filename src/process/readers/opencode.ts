import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  describeCall,
  type EventReader,
  type Listener,
  type ReaderResult,
  textIn,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

/** How OpenCode words a permission that was refused, by a rule or because there was nobody to ask. */
const DENIAL = /^The user (rejected permission|has specified a rule)/;

/** Reads `opencode run --format json`, which has no event for its result. */
export function opencodeReader({ activity, denied }: Listener): EventReader {
  let message: string | undefined;
  let error: JsonObject | undefined;

  function readTool({ tool, state }: JsonObject): void {
    const { input, error: problem } = objectIn(state);
    activity('tool', describeCall(tool, input));
    if (DENIAL.test(textIn(problem))) denied(describeCall(tool, input));
    else activity('error', textIn(problem));
  }

  return {
    recognises: ({ type, sessionID }): boolean => typeof type === 'string' && typeof sessionID === 'string',

    read(event): void {
      const { type } = event;
      const part = objectIn(event.part);
      if (type === 'text') {
        message = textIn(part.text);
        activity('says', message);
      }
      if (type === 'tool_use') readTool(part);
      if (type === 'error') error = objectIn(event.error);
      // OpenCode recovers from some errors, such as a conversation that has to be compacted.
      if (type === 'step_finish' && part.reason === 'stop') error = undefined;
    },

    isFinished: (): boolean => false,

    conclude(): ReaderResult {
      if (!error) return { reply: withLineEnd(message) };
      const data = objectIn(error.data);
      const failure = textIn(data.message) || textIn(error.name) || 'an error';
      if (error.name === 'ProviderAuthError') return { failure, unavailable: { reason: 'not-logged-in' } };
      return { failure, unavailable: unavailabilityOf(data.statusCode) };
    },
  };
}
