import type { Budget } from '../workflow/workflow.ts';

export interface Tokens {
  /** Includes `cached` and `written`. */
  readonly input: number;
  readonly output: number;
  /** Read from a cache. */
  readonly cached: number;
  /** Written to a cache. It matters only to the price. */
  readonly written?: number;
}

/** What one model call or coding agent says that it used. A figure that it does not give is absent, never zero. */
export interface Reported {
  readonly tokens?: Tokens;
  readonly usd?: number;
  /** `usd` comes from a price list, and not from the caller. */
  readonly isEstimate?: boolean;
  /** It was cut short, so it may have used more. */
  readonly isPartial?: boolean;
}

/** A sum over calls, each of which is a request to a model or a launch of a coding agent. */
export interface Spend {
  readonly calls: number;
  /** Cached tokens included. */
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cachedTokens: number;
  /** The calls whose tokens are missing from these, wholly or in part. */
  readonly uncounted: number;
  /** What was reported or estimated. */
  readonly usd: number;
  /** The calls whose cost is missing from `usd`. */
  readonly unpriced: number;
  /** The calls whose cost is an estimate. Absent when none is. */
  readonly estimated?: number;
  /**
   * The calls in `uncounted` and `unpriced` that a budget does not hold against the run: those that were priced until they
   * were stopped, and those that were refused or interrupted for a message. Absent when none is.
   */
  readonly cutShort?: number;
}

export function spendOf({ tokens, usd, isPartial, isEstimate }: Reported): Spend {
  return {
    calls: 1,
    inputTokens: tokens?.input ?? 0,
    outputTokens: tokens?.output ?? 0,
    cachedTokens: tokens?.cached ?? 0,
    uncounted: Number(!tokens || isPartial === true),
    usd: roundUsd(usd ?? 0),
    unpriced: Number(usd === undefined || isPartial === true),
    ...(isEstimate && { estimated: 1 }),
    ...(isEstimate && isPartial && { cutShort: 1 }),
  };
}

/**
 * The spend of an agent that its model's service turned away, or that a person interrupted with a message. Neither is a
 * loop that spends unseen, so however often it happens, it must not count as usage that went unreported.
 */
export function asExcused(spend: Spend): Spend {
  if (spend.uncounted > 0 && spend.unpriced > 0) return { ...spend, cutShort: 1 };
  return spend.unpriced === 0 && spend.usd === 0 ? { ...spend, uncounted: 0 } : spend;
}

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return { input: a.input + b.input, output: a.output + b.output, cached: a.cached + b.cached };
}

export function addSpend(a: Spend | undefined, b: Spend): Spend {
  return combine(b, a, 1);
}

export function subtractSpend(a: Spend, b: Spend | undefined): Spend {
  return combine(a, b, -1);
}

/** Undefined when there was no call. */
export function sumSpend(parts: Iterable<Spend | undefined>): Spend | undefined {
  let sum: Spend | undefined;
  for (const part of parts) if (part) sum = addSpend(sum, part);
  return sum;
}

export function tokensOf({ inputTokens, outputTokens }: Spend): number {
  return inputTokens + outputTokens;
}

/** The growth of a running total. A total that has shrunk was restarted, so all of it is new. */
export function reportedSince(total: Reported, earlier: Reported | undefined): Reported {
  if (!earlier) return total;
  const tokens = total.tokens && {
    input: total.tokens.input - (earlier.tokens?.input ?? 0),
    output: total.tokens.output - (earlier.tokens?.output ?? 0),
    cached: total.tokens.cached - (earlier.tokens?.cached ?? 0),
  };
  const usd = total.usd === undefined ? undefined : total.usd - (earlier.usd ?? 0);
  return [...Object.values(tokens ?? {}), usd ?? 0].some((figure) => figure < 0) ? total : { tokens, usd };
}

/** To billionths, so that ten calls of 0.1 reach a budget of 1. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

function combine(a: Spend, b: Spend | undefined, sign: 1 | -1): Spend {
  const of = (key: keyof Spend): number => (a[key] ?? 0) + sign * (b?.[key] ?? 0);
  return {
    calls: of('calls'),
    inputTokens: of('inputTokens'),
    outputTokens: of('outputTokens'),
    cachedTokens: of('cachedTokens'),
    uncounted: of('uncounted'),
    usd: roundUsd(of('usd')),
    unpriced: of('unpriced'),
    ...(of('estimated') !== 0 && { estimated: of('estimated') }),
    ...(of('cutShort') !== 0 && { cutShort: of('cutShort') }),
  };
}

type Figure = 'inputTokens' | 'outputTokens' | 'cachedTokens' | 'usd';

/** A spend as the API and JSON output show it. An unreported figure is null, so that it cannot be read as zero. */
export type UsageView = Omit<Spend, Figure | 'cutShort'> & Readonly<Record<Figure, number | null>>;

export function viewUsage(spend: Spend | undefined): UsageView | undefined {
  if (!spend) return undefined;
  const { cutShort: _, ...shown } = spend;
  const { inputTokens, outputTokens, uncounted, usd, unpriced } = shown;
  const isUncounted = uncounted > 0 && inputTokens + outputTokens === 0;
  return {
    ...shown,
    ...(isUncounted && { inputTokens: null, outputTokens: null, cachedTokens: null }),
    usd: unpriced > 0 && usd === 0 ? null : usd,
  };
}

/** `12,400 tokens, $0.31` */
export function describeSpend(spend: UsageView): string {
  return `${describeTokens(spend)}, ${describeCost(spend)}`;
}

/** Undefined when no call reported a figure. The run's total says that once, and its parts need not repeat it. */
export function describeReported(spend: UsageView | undefined): string | undefined {
  if (!spend) return undefined;
  const hasTokens = spend.uncounted === 0 || Boolean(spend.inputTokens || spend.outputTokens);
  return hasTokens || spend.unpriced === 0 || spend.usd ? describeSpend(spend) : undefined;
}

function describeTokens(spend: UsageView): string {
  const tokens = (spend.inputTokens ?? 0) + (spend.outputTokens ?? 0);
  if (spend.uncounted === 0) return `${countText(tokens)} tokens`;
  return tokens === 0 ? 'tokens unknown' : `at least ${countText(tokens)} tokens`;
}

export function describeCost({ usd, unpriced, estimated }: UsageView): string {
  const sum = `${estimated ? 'about ' : ''}${usdText(usd ?? 0)}`;
  if (unpriced === 0) return sum;
  return usd ? `${sum} + unknown` : 'cost unknown';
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
