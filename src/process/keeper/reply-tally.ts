import { addTokens, roundUsd, type Tokens } from '../../run/spend.ts';
import type { MeterPlan, UsageSoFar } from '../metering.ts';
import type { PriceList } from '../price-list.ts';
import type { ModelReply } from '../readers/reader.ts';

/** Adds up the replies of one launch. Each is priced alone, since the rate depends on its model and its length. */
export class ReplyTally {
  private readonly replies = new Map<string, Omit<ModelReply, 'usd'> & { usd?: number }>();

  constructor(
    private readonly plan: MeterPlan,
    private readonly prices: PriceList,
  ) {}

  get size(): number {
    return this.replies.size;
  }

  /** The model that has read the most. */
  get model(): string | undefined {
    const read = new Map<string | undefined, number>();
    for (const { model, tokens } of this.replies.values()) read.set(model, (read.get(model) ?? 0) + tokens.input);
    return [...read].sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  /** After `total`: a reply that has no price. */
  get unpriced(): ModelReply | undefined {
    return [...this.replies.values()].find(({ usd }) => usd === undefined);
  }

  has(id: string): boolean {
    return this.replies.has(id);
  }

  /** Replaces an earlier count of the same reply. */
  add(reply: ModelReply): void {
    this.replies.set(reply.id, { ...reply, model: reply.model || this.plan.model });
  }

  total(): UsageSoFar {
    let tokens: Tokens = { input: 0, output: 0, cached: 0 };
    let usd = 0;
    let unpriced = 0;
    for (const reply of this.replies.values()) {
      reply.usd ??= this.priceOf(reply);
      tokens = addTokens(tokens, reply.tokens);
      usd += reply.usd ?? 0;
      if (reply.usd === undefined) unpriced += 1;
    }
    if (unpriced > 0 && usd === 0) return { used: { tokens }, model: this.model };
    const used = { tokens, usd: roundUsd(usd), isEstimate: usd > 0, ...(unpriced > 0 && { isPartial: true }) };
    return { used, model: this.model };
  }

  private priceOf({ model, tokens }: ModelReply): number | undefined {
    if (tokens.input + tokens.output === 0) return 0;
    if (!model) return undefined;
    return this.prices.ofReply({ name: this.plan.reportsCost ? this.prices.nearest(model) : model }, tokens);
  }
}
