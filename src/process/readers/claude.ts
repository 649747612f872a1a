import type { Unavailability } from '../../run/unavailable-agent.ts';
import { type JsonObject, objectIn } from '../../values/json.ts';
import { ClaudeReplies } from './claude-replies.ts';
import { ClaudeUsage } from './claude-usage.ts';
import {
  type AgentReport,
  countIn,
  describeCall,
  type EventReader,
  type Listener,
  listIn,
  type ReaderOptions,
  type ReaderResult,
  textIn,
  UNFINISHED,
  unavailabilityOf,
  withLineEnd,
} from './reader.ts';

/** Reads `claude -p --output-format stream-json --verbose`. */
export function claudeReader(
  { activity, denied, tools, usage: meter }: Listener,
  { needsStructuredOutput }: ReaderOptions,
): EventReader {
  const usage = new ClaudeUsage();
  const replies = meter && new ClaudeReplies(meter);
  const errors = new ClaudeErrors();
  let conversation: string | undefined;
  /** The result of the prompt's own turn, and that of the last turn that background work or the like began. */
  let answer: JsonObject | undefined;
  let woken: JsonObject | undefined;
  let isInTurn = false;

  function readBlock(block: JsonObject): void {
    if (block.type === 'text') activity('says', textIn(block.text));
    if (block.type === 'tool_use') activity('tool', describeCall(block.name, block.input));
    if (block.type === 'tool_use') tools?.started(block.id, block.name);
    if (block.type === 'tool_result') tools?.ended(block.tool_use_id, block.is_error === true);
    if (block.type === 'tool_result' && block.is_error) activity('error', textIn(block.content));
  }

  function readResult(result: JsonObject): void {
    const { kind = 'human' } = objectIn(result.origin);
    if (kind === 'human') answer = result;
    else woken = result;
    usage.addResult(result);
    for (const denial of listIn(result.permission_denials).map(objectIn)) {
      denied(describeCall(denial.tool_name, denial.tool_input));
    }
  }

  function replyOf(result: JsonObject): ReaderResult {
    const text = typeof result.result === 'string' ? result.result : undefined;
    if (result.is_error) {
      const failure = listIn(result.errors).map(textIn).join('; ') || text || textIn(result.subtype) || 'an error';
      if (result.subtype === 'error_max_budget_usd') return { failure, isAtCap: true };
      const cause = errors.causeOf(result);
      // Another launch may take the place of this one, and its reply must then be the only one.
      return { reply: cause.isTooLong || cause.unavailable ? undefined : withLineEnd(text), failure, ...cause };
    }
    // An agent that waited for background work can only give its structured output in the later turn.
    const structured = [result, woken].find((each) => each?.structured_output !== undefined)?.structured_output;
    if (structured !== undefined) return { reply: `${JSON.stringify(structured)}\n` };
    const failure = needsStructuredOutput ? 'it gave no structured output for json_schema' : undefined;
    return { reply: withLineEnd(text), failure };
  }

  return {
    recognises: (event): boolean => typeof event.type === 'string' && typeof event.session_id === 'string',

    read(event): void {
      const message = objectIn(event.message);
      const isInit = event.type === 'system' && event.subtype === 'init';
      const isMessage = event.type === 'assistant' || event.type === 'user';
      errors.read(event);
      replies?.read(event);
      if (isInit) conversation = textIn(event.session_id);
      if (event.type === 'system' && event.subtype === 'api_retry')
        activity('note', `retrying: ${textIn(event.error)}`);
      if (event.type === 'assistant') usage.addMessage(message);
      if (isMessage) listIn(message.content).map(objectIn).forEach(readBlock);
      if (event.type === 'result') readResult(event);
      if (isInit || isMessage || event.type === 'result') isInTurn = event.type !== 'result';
    },

    isFinished: (): boolean => answer !== undefined && !isInTurn,

    conclude(): ReaderResult {
      const result = answer ?? woken;
      return { conversation, ...usage.report(), ...(result ? replyOf(result) : { failure: UNFINISHED }) };
    },
  };
}

/** By `SDKAssistantMessageError` of the Claude Agent SDK. */
const REASONS = new Map<string, Unavailability['reason']>([
  ['authentication_failed', 'not-logged-in'],
  ['oauth_org_not_allowed', 'not-logged-in'],
  ['account_on_hold', 'not-logged-in'],
  ['verification_required', 'not-logged-in'],
  ['cloud_credential_error', 'not-logged-in'],
  ['billing_error', 'usage-limit'],
  ['rate_limit', 'usage-limit'],
]);

/** Follows the events in which Claude Code says why a model call failed. */
class ClaudeErrors {
  private reason?: Unavailability['reason'];
  private limit?: Unavailability;

  read({ type, error, parent_tool_use_id: subagent, rate_limit_info: info }: JsonObject): void {
    if (type === 'assistant' && !subagent) this.reason = REASONS.get(textIn(error));
    if (type !== 'rate_limit_event') return;
    const { status, isUsingOverage, resetsAt } = objectIn(info);
    const isReached = status === 'rejected' && !isUsingOverage;
    this.limit = isReached ? { reason: 'usage-limit', resetsAt: countIn(resetsAt) * 1000 || undefined } : undefined;
  }

  /** Classifies a result with `is_error`. Its text is then the CLI's own, and is all that older versions give. */
  causeOf(result: JsonObject): Pick<AgentReport, 'unavailable' | 'isTooLong'> {
    const text = textIn(result.result);
    if ([result.api_error, result.terminal_reason].includes('prompt_too_long') || text.startsWith('Prompt is too long'))
      return { isTooLong: true };
    const reason = this.reason ?? (/^(Not logged in|Invalid API key) ·/.test(text) ? 'not-logged-in' : undefined);
    return { unavailable: this.limit ?? (reason ? { reason } : unavailabilityOf(result.api_error_status)) };
  }
}
