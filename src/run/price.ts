import type { Tokens } from './spend.ts';

/** Dollars for a million tokens. A cache with no rate of its own costs what other input does. */
export interface Rates {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

/** The prices of `config.yaml`, by `provider/model` or by the model's name alone. */
export type OwnPrices = Readonly<Record<string, Rates>>;

export interface ModelName {
  readonly name: string;
  /** Known for a model that Reprise calls itself, and not for a coding agent's. */
  readonly provider?: string;
}

export function ownRates(prices: OwnPrices, { name, provider }: ModelName): Rates | undefined {
  const key = [provider && `${provider}/${name}`, name].find((each) => each && Object.hasOwn(prices, each));
  return key ? prices[key] : undefined;
}

export function costAt(rates: Rates, { input, output, cached, written = 0 }: Tokens): number {
  const { cacheRead = rates.input, cacheWrite = rates.input } = rates;
  const fresh = Math.max(0, input - cached - written);
  return (fresh * rates.input + cached * cacheRead + written * cacheWrite + output * rates.output) / 1e6;
}

/** Of the names that differ from this one only in their numbers, the one with the highest. */
export function latestOfFamily(name: string, known: readonly string[]): string | undefined {
  const familyOf = (each: string): string | undefined => /^[a-z]+(-[a-z]+)+(?=-\d)/.exec(each)?.[0];
  const family = familyOf(name);
  return known
    .filter((each) => family !== undefined && familyOf(each) === family)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
}

/** The source of a model call is `provider/model`, and the model's name may have slashes of its own. */
export function modelOfSource(source: string): ModelName {
  const slash = source.indexOf('/');
  return { provider: source.slice(0, slash), name: source.slice(slash + 1) };
}

export function describeUnpriced(model: string | undefined): string {
  const [subject, first] = model
    ? [`model "${model}"`, '']
    : ["the agent's model", 'name it as model in the step, and '];
  return `no price is known for ${subject}, so a budget in dollars could not be kept; ${first}add it under prices in config.yaml`;
}
