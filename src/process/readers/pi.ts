import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  countIn,
  describeCall,
  type EventReader,
  type Listener,
  type ModelReply,
  type ReaderResult,
  textIn,
  textOfBlocks,
  UNFINISHED,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

/** Reads `pi --mode json`, which exits with 0 after a model error. Only its last message tells. */
export function piReader({ activity, tools, usage }: Listener): EventReader {
  let conversation: string | undefined;
  let last: JsonObject | undefined;
  let isSettled = false;
  let replies = 0;

  return {
    recognises: ({ type, id, cwd }): boolean => type === 'session' && typeof id === 'string' && typeof cwd === 'string',

    read(event): void {
      const { type } = event;
      const message = objectIn(event.message);
      if (type === 'session') conversation = textIn(event.id);
      if (type === 'message_end' && message.role === 'assistant') {
        last = message;
        replies += 1;
        const reply = replyOf(message, String(replies));
        if (reply.tokens.input > 0) usage?.replied(reply);
        activity('says', textOfBlocks(message.content));
        activity('error', textIn(message.errorMessage));
      }
      if (type === 'tool_execution_start') activity('tool', describeCall(event.toolName, event.args));
      if (type === 'tool_execution_start') tools?.started(event.toolCallId, event.toolName);
      if (type === 'tool_execution_end') tools?.ended(event.toolCallId, event.isError === true);
      if (type === 'tool_execution_end' && event.isError)
        activity('error', textOfBlocks(objectIn(event.result).content));
      if (type === 'agent_start' || type === 'agent_settled') isSettled = type === 'agent_settled';
    },

    isFinished: (): boolean => isSettled,

    conclude: (): ReaderResult => ({ conversation, ...outcomeOf(last) }),
  };
}

function outcomeOf(last: JsonObject | undefined): ReaderResult {
  if (!last) return { failure: UNFINISHED };
  if (last.stopReason !== 'error' && last.stopReason !== 'aborted')
    return { reply: withLineEnd(textOfBlocks(last.content)) };
  const failure = textIn(last.errorMessage) || 'an error';
  if (failure.startsWith('You have hit your ChatGPT usage limit'))
    return { failure, unavailable: { reason: 'usage-limit' } };
  // The message of a refused request begins with its HTTP status.
  return { failure, unavailable: unavailabilityOf(Number.parseInt(failure, 10)) };
}

/** It gives a cost of 0 for a model whose price it does not know. */
function replyOf({ model, usage }: JsonObject, id: string): ModelReply {
  const { input, output, cacheRead, cacheWrite, cost } = objectIn(usage);
  const [cached, written] = [countIn(cacheRead), countIn(cacheWrite)];
  const tokens = { input: countIn(input) + cached + written, output: countIn(output), cached, written };
  return { id, model: textIn(model), tokens, usd: countIn(objectIn(cost).total) || undefined };
}
