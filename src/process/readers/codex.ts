import type { Reported, Tokens } from '../../run/spend.ts';
import { isObject, type JsonObject, objectIn } from '../../values/json.ts';
import { resetTimeIn } from './codex-reset.ts';
import { countIn, type EventReader, type Listener, listIn, type ReaderResult, textIn, UNFINISHED } from './reader.ts';

/** `turn.failed` has no error code, so these match the start of the CLI's message. */
const USAGE_LIMIT =
  /^(You.ve hit your usage limit|You hit your spend cap|Your workspace is out of credits|Quota exceeded|exceeded retry limit, last status: 429)/;
const NOT_LOGGED_IN = /^(unexpected status 401|Your access token could not be refreshed|Missing environment variable)/;
const TOO_LONG = /^Codex ran out of room in the model's context window/;

const TOOL_ITEMS = ['command_execution', 'file_change', 'mcp_tool_call', 'collab_tool_call', 'web_search'];

/** Reads `codex exec --json`. It reports no cost, and tokens only at the end of a turn that completes. */
export function codexReader({ activity, denied, ran, tools, usage: meter }: Listener): EventReader {
  let conversation: string | undefined;
  let runningTotal: Reported | undefined;
  let message: string | undefined;
  let failure: string | undefined = UNFINISHED;

  function readCompleted(item: JsonObject): void {
    if (item.type === 'agent_message') {
      message = textIn(item.text);
      activity('says', message);
    } else if (item.type === 'error') {
      activity('note', textIn(item.message));
    } else if (isRefused(item)) {
      denied(describeCall(item));
    } else if (item.status === 'failed') {
      activity('error', `${describeCall(item)} failed`);
    }
  }

  /** An edit may be reported only once it is complete. */
  function timeTool(item: JsonObject, isComplete: boolean): void {
    if (!TOOL_ITEMS.includes(textIn(item.type))) return;
    tools?.started(item.id, item.tool ?? item.type);
    if (isComplete) tools?.ended(item.id, item.status === 'failed' || item.status === 'declined');
  }

  return {
    recognises: ({ type }): boolean => /^(thread|turn|item)\.(started|updated|completed|failed)$/.test(textIn(type)),

    read({ type, thread_id: thread, item, usage, error, message: notice }): void {
      if (type === 'thread.started') conversation = textIn(thread);
      if (type === 'thread.started') meter?.opened(textIn(thread));
      if (type === 'item.started') activity('tool', describeCall(objectIn(item)));
      if (type === 'item.started' && objectIn(item).type === 'command_execution') ran?.(textIn(objectIn(item).command));
      if (type === 'item.completed') readCompleted(objectIn(item));
      if (item) timeTool(objectIn(item), type === 'item.completed');
      if (type === 'error') activity('error', textIn(notice));
      if (type === 'turn.failed') failure = textIn(objectIn(error).message) || 'the turn failed';
      if (type !== 'turn.completed') return;
      failure = undefined;
      if (isObject(usage)) runningTotal = { tokens: codexTokens(usage) };
    },

    isFinished: (): boolean => failure !== UNFINISHED,

    conclude(): ReaderResult {
      const reply = failure || message === undefined ? undefined : `${message}\n`;
      return { conversation, runningTotal, reply, failure, ...causeOf(failure ?? '') };
    },
  };
}

export function codexTokens(usage: JsonObject): Tokens {
  const [input, output] = [countIn(usage.input_tokens), countIn(usage.output_tokens)];
  const written = countIn(usage.cache_write_input_tokens);
  return { input, output, cached: countIn(usage.cached_input_tokens), ...(written > 0 && { written }) };
}

function causeOf(failure: string): ReaderResult {
  if (USAGE_LIMIT.test(failure))
    return { unavailable: { reason: 'usage-limit', resetsAt: resetTimeIn(failure, Date.now()) } };
  if (NOT_LOGGED_IN.test(failure)) return { unavailable: { reason: 'not-logged-in' } };
  return TOO_LONG.test(failure) ? { isTooLong: true } : {};
}

/** `codex exec` turns down each request for approval, and then reports a command with no exit code or a failed edit. */
function isRefused({ type, status, exit_code: exitCode }: JsonObject): boolean {
  if (status !== 'failed') return status === 'declined';
  return type === 'file_change' || (type === 'command_execution' && exitCode === null);
}

function describeCall(item: JsonObject): string {
  if (item.type === 'command_execution') return textIn(item.command);
  const subjects = [...listIn(item.changes).map((change) => objectIn(change).path), item.server, item.tool, item.query];
  return [item.type === 'file_change' ? 'edit' : item.type, ...subjects].map(textIn).filter(Boolean).join(' ');
}
