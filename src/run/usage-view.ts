import type { Spend } from './spend.ts';

type Figure = 'inputTokens' | 'outputTokens' | 'cachedTokens' | 'usd';

/** A spend as programs are given it. A figure that nobody reported is null, so that it cannot be read as zero. */
export type UsageView = Omit<Spend, Figure> & Readonly<Record<Figure, number | null>>;

export function viewUsage(spend: Spend | undefined): UsageView | undefined {
  if (!spend) return undefined;
  const { inputTokens, outputTokens, uncounted, usd, unpriced } = spend;
  const isUncounted = uncounted > 0 && inputTokens + outputTokens === 0;
  return {
    ...spend,
    ...(isUncounted && { inputTokens: null, outputTokens: null, cachedTokens: null }),
    usd: unpriced > 0 && usd === 0 ? null : usd,
  };
}
