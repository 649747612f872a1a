import { addTokens } from '../../run/spend.ts';
import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  countIn,
  type EventReader,
  type Listener,
  OpenCalls,
  type ReaderOptions,
  type ReaderResult,
  textIn,
  UNFINISHED,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

/** Reads `copilot --output-format json`, which names its conversation only in its result. */
export function copilotReader(listener: Listener, options: ReaderOptions): EventReader {
  const calls = new OpenCalls(listener);
  let conversation: string | undefined;
  let usage: ReaderResult = {};
  let message: string | undefined;
  let error: JsonObject = {};
  let result: JsonObject | undefined;

  return {
    recognises: ({ type, id, timestamp }): boolean =>
      /^\w+\.\w/.test(textIn(type)) && typeof id === 'string' && typeof timestamp === 'string',

    read(event): void {
      const { type } = event;
      const data = objectIn(event.data);
      if (type === 'assistant.message' && textIn(data.content)) {
        listener.activity('says', textIn(data.content));
        const isFromSubagent = event.agentId || data.parentToolCallId;
        if (!isFromSubagent) message = textIn(data.content);
      }
      if (type === 'tool.execution_start') calls.open(data.toolCallId, data.toolName, data.arguments);
      if (type === 'tool.execution_complete') {
        const { message: text, code } = objectIn(data.error);
        calls.close(data.toolCallId, { error: textIn(text), isDenied: code === 'denied' || code === 'rejected' });
      }
      if (type === 'session.error') {
        error = data;
        listener.activity('error', textIn(data.message));
      }
      if (type === 'usage-file') usage = usageIn(objectIn(event.usage));
      if (type === 'user.message') conversation = options.conversation;
      if (type === 'result') [result, conversation] = [event, textIn(event.sessionId) || conversation];
    },

    isFinished: (): boolean => result !== undefined,

    conclude: (): ReaderResult => ({ conversation, ...usage, ...outcomeOf(result, error, message) }),
  };
}

function outcomeOf(result: JsonObject | undefined, error: JsonObject, message: string | undefined): ReaderResult {
  if (result && !result.exitCode) return { reply: withLineEnd(message) };
  const failure = textIn(error.message) || (result ? 'an error' : UNFINISHED);
  if (error.errorType === 'authentication') return { failure, unavailable: { reason: 'not-logged-in' } };
  const isLimit = error.errorType === 'rate_limit' || error.errorType === 'quota';
  return { failure, unavailable: isLimit ? { reason: 'usage-limit' } : unavailabilityOf(error.statusCode) };
}

/** The figures are those of the whole conversation. */
function usageIn({ modelMetrics }: JsonObject): ReaderResult {
  const models = Object.entries(objectIn(modelMetrics)).map(([name, metrics]) => {
    const { inputTokens, outputTokens, cacheReadTokens } = objectIn(objectIn(metrics).usage);
    return {
      name,
      tokens: { input: countIn(inputTokens), output: countIn(outputTokens), cached: countIn(cacheReadTokens) },
    };
  });
  const [most] = models.sort((a, b) => b.tokens.input - a.tokens.input);
  return most
    ? { model: most.name, runningTotal: { tokens: models.map(({ tokens }) => tokens).reduce(addTokens) } }
    : {};
}
