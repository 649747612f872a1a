import { addTokens, type Reported, type Tokens } from '../../run/spend.ts';
import { isObject, type Json, type JsonObject, objectIn } from '../../values/json.ts';
import { type AgentReport, countIn, textIn } from './reader.ts';

const NONE: Tokens = { input: 0, output: 0, cached: 0 };
const REMEMBERED_MESSAGES = 64;

/**
 * Adds up what Claude Code reports. A result's own `usage` leaves out subagents and a reply that ran into the cap, so
 * it is read only where the figures by model are missing.
 */
export class ClaudeUsage {
  private runningTotal?: Reported;
  private own?: { tokens: Tokens; usd?: number };
  /** The tokens of the messages since the last result. Their output counts are incomplete. */
  private unsettled?: Tokens;
  /** Each block of a message repeats its usage, and the messages of subagents are interleaved. */
  private recent: string[] = [];

  addMessage({ id, usage }: JsonObject): void {
    if (!isObject(usage) || this.recent.includes(textIn(id))) return;
    this.recent = [...this.recent.slice(-REMEMBERED_MESSAGES), textIn(id)];
    this.unsettled = add(this.unsettled, tokensOf(usage));
  }

  addResult({ modelUsage, usage, total_cost_usd: total, model_usage_since_last_result: since }: JsonObject): void {
    const usd = typeof total === 'number' ? countIn(total) : undefined;
    if (!isObject(modelUsage)) {
      if (usd !== undefined) this.runningTotal = { usd };
      if (!isObject(usage)) return;
      this.unsettled = undefined;
      this.own = { ...this.own, tokens: add(this.own?.tokens, tokensOf(usage)) };
      return;
    }
    this.unsettled = undefined;
    this.runningTotal = { tokens: tokensByModel(modelUsage), usd };
    if (!isObject(since)) return;
    const cost = Object.values(since).reduce<number>((sum, model) => sum + countIn(objectIn(model).costUSD), 0);
    this.own = { tokens: add(this.own?.tokens, tokensByModel(since)), usd: (this.own?.usd ?? 0) + cost };
  }

  report(): Pick<AgentReport, 'used' | 'runningTotal'> {
    const { own, unsettled, runningTotal } = this;
    const used = unsettled ? { tokens: add(own?.tokens, unsettled), usd: own?.usd, isPartial: true } : own;
    return { used, runningTotal };
  }
}

export function tokensOf(usage: JsonObject): Tokens {
  const cached = countIn(usage.cache_read_input_tokens);
  const input = countIn(usage.input_tokens) + countIn(usage.cache_creation_input_tokens) + cached;
  return { input, cached, output: countIn(usage.output_tokens) };
}

function tokensByModel(models: Record<string, Json>): Tokens {
  return Object.values(models)
    .map(objectIn)
    .map((model) => {
      const cached = countIn(model.cacheReadInputTokens);
      const input = countIn(model.inputTokens) + countIn(model.cacheCreationInputTokens) + cached;
      return { input, cached, output: countIn(model.outputTokens) };
    })
    .reduce(add, NONE);
}

function add(a: Tokens = NONE, b: Tokens = NONE): Tokens {
  return addTokens(a, b);
}
