import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  countIn,
  type EventReader,
  type Listener,
  OpenCalls,
  type ReaderResult,
  textIn,
  UNFINISHED,
  withLineEnd,
} from './reader.ts';

/** A tool that would need approval is not registered at all in a headless run. */
const DENIALS = ['tool_not_registered', 'policy_violation', 'path_not_in_workspace', 'sandbox_expansion_required'];
const MAX_MESSAGE_LENGTH = 8 * 2 ** 20;

/** Reads `gemini --output-format stream-json`, which gives each message in pieces and does not repeat the last. */
export function geminiReader(listener: Listener): EventReader {
  const calls = new OpenCalls(listener);
  let conversation: string | undefined;
  let message = '';
  let result: JsonObject | undefined;

  return {
    recognises: ({ type, session_id: session }): boolean => type === 'init' && typeof session === 'string',

    read(event): void {
      const { type } = event;
      if (type === 'init') conversation = textIn(event.session_id);
      if (type === 'message' && event.role === 'assistant' && message.length <= MAX_MESSAGE_LENGTH)
        message += textIn(event.content);
      if (type === 'tool_use' || type === 'result') listener.activity('says', message);
      if (type === 'tool_use') {
        message = '';
        calls.open(event.tool_id, event.tool_name, event.parameters);
      }
      if (type === 'tool_result') {
        const error = objectIn(event.error);
        calls.close(event.tool_id, { error: textIn(error.message), isDenied: DENIALS.includes(textIn(error.type)) });
      }
      if (type === 'error') listener.activity('error', textIn(event.message));
      if (type === 'result') result = event;
    },

    isFinished: (): boolean => result !== undefined,

    conclude: (): ReaderResult => ({ conversation, ...outcomeOf(result, message) }),
  };
}

function outcomeOf(result: JsonObject | undefined, message: string): ReaderResult {
  if (!result) return { failure: UNFINISHED };
  const usage = usageIn(objectIn(result.stats));
  if (result.status !== 'success') return { ...usage, failure: textIn(objectIn(result.error).message) || 'an error' };
  return message.length > MAX_MESSAGE_LENGTH
    ? { ...usage, failure: 'its reply is over 8 MiB' }
    : { ...usage, reply: withLineEnd(message) };
}

/** Thinking is in `total_tokens`, and not in `output_tokens`. */
function usageIn(stats: JsonObject): Pick<ReaderResult, 'used' | 'model'> {
  const input = countIn(stats.input_tokens);
  if (input === 0) return {};
  const output = Math.max(countIn(stats.output_tokens), countIn(stats.total_tokens) - input);
  const read = Object.entries(objectIn(stats.models)).map(([name, each]) => ({
    name,
    input: countIn(objectIn(each).input_tokens),
  }));
  const [most] = read.sort((a, b) => b.input - a.input);
  return { used: { tokens: { input, output, cached: countIn(stats.cached) } }, model: most?.name };
}
