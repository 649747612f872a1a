import { type JsonObject, objectIn } from '../../values/json.ts';
import {
  countIn,
  describeCall,
  type EventReader,
  type Listener,
  type ModelReply,
  type ReaderResult,
  textIn,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

/** How OpenCode words a permission that was refused, by a rule or because there was nobody to ask. */
const DENIAL = /^The user (rejected permission|has specified a rule)/;

/** Reads `opencode run --format json`, which has no event for its result. */
export function opencodeReader({ activity, denied, tools, usage }: Listener): EventReader {
  let conversation: string | undefined;
  let message: string | undefined;
  let error: JsonObject | undefined;

  function readTool({ callID, tool, state }: JsonObject): void {
    const { input, error: problem, time } = objectIn(state);
    // It reports a call only when that has ended.
    tools?.started(callID, tool, countIn(objectIn(time).start) || undefined);
    tools?.ended(callID, problem !== undefined, countIn(objectIn(time).end) || undefined);
    activity('tool', describeCall(tool, input));
    if (DENIAL.test(textIn(problem))) denied(describeCall(tool, input));
    else activity('error', textIn(problem));
  }

  /** A reply's usage comes after its tools have run. */
  function readUsage(part: JsonObject): void {
    const reply = replyOf(part);
    if (reply.tokens.input > 0) usage?.replied(reply);
    if (part.reason === 'tool-calls') usage?.calledTool();
  }

  return {
    recognises: ({ type, sessionID }): boolean => typeof type === 'string' && typeof sessionID === 'string',

    read(event): void {
      const { type } = event;
      const part = objectIn(event.part);
      conversation ||= textIn(event.sessionID) || undefined;
      if (type === 'text') {
        message = textIn(part.text);
        activity('says', message);
      }
      if (type === 'tool_use') readTool(part);
      if (type === 'step_finish') readUsage(part);
      if (type === 'error') error = objectIn(event.error);
      // OpenCode recovers from some errors, such as a conversation that has to be compacted.
      if (type === 'step_finish' && part.reason === 'stop') error = undefined;
    },

    isFinished: (): boolean => false,

    conclude: (): ReaderResult => ({ conversation, ...outcomeOf(error, message) }),
  };
}

function outcomeOf(error: JsonObject | undefined, message: string | undefined): ReaderResult {
  if (!error) return { reply: withLineEnd(message) };
  const data = objectIn(error.data);
  const failure = textIn(data.message) || textIn(error.name) || 'an error';
  if (error.name === 'ProviderAuthError') return { failure, unavailable: { reason: 'not-logged-in' } };
  return { failure, unavailable: unavailabilityOf(data.statusCode) };
}

/** It names no model, and gives a cost of 0 for one whose price it does not know. */
function replyOf({ id, tokens, cost }: JsonObject): ModelReply {
  const { input, output, reasoning, cache } = objectIn(tokens);
  const [cached, written] = [countIn(objectIn(cache).read), countIn(objectIn(cache).write)];
  const used = {
    input: countIn(input) + cached + written,
    output: countIn(output) + countIn(reasoning),
    cached,
    written,
  };
  return { id: textIn(id), tokens: used, usd: countIn(cost) || undefined };
}
