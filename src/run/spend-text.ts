import type { Budget } from '../workflow/workflow.ts';
import type { UsageView } from './usage-view.ts';

/** `12,400 tokens, $0.31` */
export function describeSpend(spend: UsageView): string {
  return `${describeTokens(spend)}, ${describeCost(spend)}`;
}

/** Nothing when no call reported a figure: the run's total says that once, and its parts need not repeat it. */
export function describeReported(spend: UsageView | undefined): string | undefined {
  if (!spend) return undefined;
  const hasTokens = spend.uncounted === 0 || Boolean(spend.inputTokens || spend.outputTokens);
  return hasTokens || spend.unpriced === 0 || spend.usd ? describeSpend(spend) : undefined;
}

export function describeTokens(spend: UsageView): string {
  const tokens = (spend.inputTokens ?? 0) + (spend.outputTokens ?? 0);
  if (spend.uncounted === 0) return `${countText(tokens)} tokens`;
  return tokens === 0 ? 'tokens unknown' : `at least ${countText(tokens)} tokens`;
}

export function describeCost({ usd, unpriced }: UsageView): string {
  if (unpriced === 0) return usdText(usd ?? 0);
  return usd ? `${usdText(usd)} + unknown` : 'cost unknown';
}

export function describeBudget({ tokens, usd }: Budget): string {
  return [tokens && `${countText(tokens)} tokens`, usd && usdText(usd)].filter(Boolean).join(', ');
}

export function countText(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** In cents, but a smaller sum keeps two figures so that it does not read as free. */
export function usdText(usd: number): string {
  if (usd === 0 || usd >= 0.1) return `$${usd.toFixed(2)}`;
  return `$${usd.toFixed(1 - Math.floor(Math.log10(usd))).replace(/(?<=\.\d{2,})0+$/, '')}`;
}
