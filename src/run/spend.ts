/** What one model call or coding agent says that it used. A figure that it does not give is absent, never zero. */
export interface Reported {
  /** `input` includes `cached`. */
  readonly tokens?: { readonly input: number; readonly output: number; readonly cached: number };
  readonly usd?: number;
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
  /** Only what was reported. */
  readonly usd: number;
  /** The calls whose cost is missing from `usd`. */
  readonly unpriced: number;
}

export function spendOf({ tokens, usd, isPartial }: Reported): Spend {
  return {
    calls: 1,
    inputTokens: tokens?.input ?? 0,
    outputTokens: tokens?.output ?? 0,
    cachedTokens: tokens?.cached ?? 0,
    uncounted: Number(!tokens || isPartial === true),
    usd: roundUsd(usd ?? 0),
    unpriced: Number(usd === undefined || isPartial === true),
  };
}

export function addSpend(a: Spend | undefined, b: Spend): Spend {
  return combine(b, a, 1);
}

export function subtractSpend(a: Spend, b: Spend | undefined): Spend {
  return combine(a, b, -1);
}

/** Nothing when there was no call. */
export function sumSpend(parts: Iterable<Spend | undefined>): Spend | undefined {
  let sum: Spend | undefined;
  for (const part of parts) if (part) sum = addSpend(sum, part);
  return sum;
}

export function tokensOf({ inputTokens, outputTokens }: Spend): number {
  return inputTokens + outputTokens;
}

/** What a running total has grown by. One that has shrunk was started again, so all of it is new. */
export function reportedSince(total: Reported, earlier: Reported | undefined): Reported {
  if (!total.tokens || !earlier?.tokens) return total;
  const tokens = {
    input: total.tokens.input - earlier.tokens.input,
    output: total.tokens.output - earlier.tokens.output,
    cached: total.tokens.cached - earlier.tokens.cached,
  };
  const usd = total.usd === undefined ? undefined : total.usd - (earlier.usd ?? 0);
  return [...Object.values(tokens), usd ?? 0].some((figure) => figure < 0) ? total : { tokens, usd };
}

/** To billionths, so that ten calls of 0.1 reach a budget of 1. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

function combine(a: Spend, b: Spend | undefined, sign: 1 | -1): Spend {
  const of = (key: keyof Spend): number => a[key] + sign * (b?.[key] ?? 0);
  return {
    calls: of('calls'),
    inputTokens: of('inputTokens'),
    outputTokens: of('outputTokens'),
    cachedTokens: of('cachedTokens'),
    uncounted: of('uncounted'),
    usd: roundUsd(of('usd')),
    unpriced: of('unpriced'),
  };
}
