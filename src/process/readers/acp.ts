import type { Reported, Tokens } from '../../run/spend.ts';
import type { Unavailability } from '../../run/unavailable-agent.ts';
import { isObject, type JsonObject, objectIn } from '../../values/json.ts';
import {
  countIn,
  type EventReader,
  type Listener,
  type ReaderOptions,
  type ReaderResult,
  subjectOf,
  textIn,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

const MAX_REPLY_LENGTH = 8 * 2 ** 20;
const AUTH_REQUIRED = -32000;
/** What `codex-acp` answers at a usage limit. */
const USAGE_LIMIT = -32003;

/** Reads what an Agent Client Protocol agent sends, and the notes that `dialogues/acp.ts` adds. */
export function acpReader({ activity, denied, tools }: Listener, { isReadAsJson }: ReaderOptions): EventReader {
  const calls = new ToolCalls(activity);
  let conversation: string | undefined;
  /** All the text of the present turn, and where its last message begins. */
  let text = '';
  let messageStart = 0;
  let ending: ReaderResult | undefined;
  let wasDenied = false;
  let tokens: Tokens | undefined;
  let runningTotal: Reported | undefined;
  let turns = 0;

  function endMessage(): void {
    activity('says', text.slice(messageStart));
    messageStart = text.length;
  }

  function readNote({ note, sessionId, call, reason }: JsonObject): void {
    if (note === 'prompted') [conversation, text, messageStart, ending] = [textIn(sessionId), '', 0, undefined];
    if (note === 'prompted') turns += 1;
    if (note === 'failed') ending ??= { failure: textIn(reason) };
    if (note !== 'denied') return;
    wasDenied = true;
    denied(textIn(call));
  }

  function readUpdate(update: JsonObject): void {
    const { sessionUpdate: kind, content, cost } = update;
    if (kind === 'agent_message_chunk' && text.length <= MAX_REPLY_LENGTH) text += textIn(objectIn(content).text);
    if (kind === 'tool_call') endMessage();
    // A call's title quotes its input, so its kind serves as its name.
    if (kind === 'tool_call') tools?.started(update.toolCallId, update.kind ?? 'other');
    if (update.status === 'completed' || update.status === 'failed')
      tools?.ended(update.toolCallId, update.status === 'failed');
    if (kind === 'tool_call' || kind === 'tool_call_update') calls.read(update);
    if (kind === 'usage_update' && objectIn(cost).currency === 'USD' && countIn(objectIn(cost).amount) > 0)
      runningTotal = { usd: countIn(objectIn(cost).amount) };
  }

  function readTurnEnd({ stopReason, usage }: JsonObject): void {
    activity('says', text.slice(messageStart));
    if (isObject(usage) && tokensOf(usage).input >= (tokens?.input ?? 1)) tokens = tokensOf(usage);
    ending = stopReason === 'end_turn' ? {} : { failure: `prompt stopped: ${textIn(stopReason)}` };
  }

  function outcome(): ReaderResult {
    if (!ending) return { failure: 'it ended without finishing an ACP turn' };
    if (ending.failure) return ending;
    if (wasDenied)
      return { failure: 'ACP permission request denied; set acp_permission: allow to grant such requests' };
    if (text.length > MAX_REPLY_LENGTH) return { failure: 'its reply is over 8 MiB' };
    return { reply: withLineEnd((isReadAsJson ? text.slice(messageStart) : text) || undefined) };
  }

  return {
    recognises: ({ jsonrpc, note }): boolean => jsonrpc === '2.0' || note === 'connected',

    read(event): void {
      const { method, params, result, error } = event;
      if (event.jsonrpc === undefined) readNote(event);
      // Before the first prompt, updates are the history of a loaded session.
      if (method === 'session/update' && conversation) readUpdate(objectIn(objectIn(params).update));
      if (isObject(result) && 'stopReason' in result) readTurnEnd(result);
      // An error with no id is about a line that the agent could not parse, and answers no request.
      if (isObject(error) && event.id != null) ending = failureOf(error);
    },

    isFinished: (): boolean => ending !== undefined,

    conclude(): ReaderResult {
      // Some agents count each turn and some keep a total, so of several turns only the largest figure is certain.
      const used = tokens && { tokens, ...(turns > 1 && { isPartial: true }) };
      return { conversation, used, runningTotal, ...outcome() };
    },
  };
}

const MAX_OPEN_CALLS = 64;

/** Shows each tool call once. Many agents announce a call before they know its input, so that is waited for. */
class ToolCalls {
  private readonly open = new Map<string, { description: string; isShown: boolean }>();

  constructor(private readonly activity: Listener['activity']) {}

  read({ toolCallId, title, rawInput, status }: JsonObject): void {
    const id = textIn(toolCallId);
    const call = this.open.get(id) ?? { description: 'a tool', isShown: false };
    const subject = subjectOf(rawInput);
    if (!call.isShown) {
      const name = textIn(title) || call.description;
      call.description = subject && !name.includes(subject) ? `${name}: ${subject}` : name;
      call.isShown = subject !== undefined || (status === undefined ? !this.open.has(id) : status !== 'pending');
      if (call.isShown) this.activity('tool', call.description);
    }
    if (status === 'failed') this.activity('error', `${call.description} failed`);
    this.open.set(id, call);
    const [oldest = ''] = this.open.keys();
    if (this.open.size > MAX_OPEN_CALLS) this.open.delete(oldest);
  }
}

/** Agents differ on whether `inputTokens` has the cached ones, so the input is taken from the total. */
function tokensOf(usage: JsonObject): Tokens {
  const output = countIn(usage.outputTokens);
  const cached = countIn(usage.cachedReadTokens);
  return { input: Math.max(countIn(usage.totalTokens) - output, countIn(usage.inputTokens), cached), output, cached };
}

function failureOf(error: JsonObject): ReaderResult {
  const data = objectIn(error.data);
  const details = textIn(data.details) || textIn(data.message);
  const failure = [textIn(error.message) || 'an error', details].filter(Boolean).join(': ');
  return { failure, unavailable: causeOf(error, textIn(data.errorKind)) };
}

function causeOf({ code }: JsonObject, kind: string): Unavailability | undefined {
  if (code === AUTH_REQUIRED || kind === 'authentication_failed') return { reason: 'not-logged-in' };
  if (code === USAGE_LIMIT || kind === 'rate_limit') return { reason: 'usage-limit' };
  // Gemini's code is the HTTP status.
  return unavailabilityOf(code);
}
