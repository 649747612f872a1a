import type { OwnPrices, Rates } from '../run/price.ts';
import { isObject, type Json } from '../values/json.ts';
import { BadValue, scalar, type Validator } from '../values/validator.ts';
import type { ConfigFile } from './config-file.ts';

const RATES = ['input', 'output', 'cache_read', 'cache_write'];

export const dollars = scalar({ type: 'number', exclusiveMinimum: 0 }, 'a number of dollars above 0', (text) =>
  /^\d*\.?\d+$/.test(text) && Number(text) > 0 ? Number(text) : undefined,
);

/** Other keys of `config.yaml` may be Dagu's and are ignored, but a mistyped one here would mean no limit at all. */
export function checkBudgetKeys(config: ConfigFile | undefined): void {
  const block = config?.get('budget');
  const unknown = isObject(block) && Object.keys(block).find((key) => key !== 'usd_per_day');
  if (config && unknown) throw config.fault(['budget', unknown], 'is unknown; the one key here is usd_per_day');
}

export const prices: Validator<OwnPrices> = {
  schema: {
    type: 'object',
    additionalProperties: {
      type: 'object',
      required: ['input', 'output'],
      additionalProperties: false,
      properties: Object.fromEntries(RATES.map((rate) => [rate, { type: 'number', minimum: 0 }])),
    },
  },
  read(value): OwnPrices {
    if (!isObject(value)) throw new BadValue('a map of models to their prices');
    return Object.fromEntries(Object.entries(value).map(([model, rates]) => [model, ratesOf(model, rates)]));
  },
};

function ratesOf(model: string, written: Json): Rates {
  if (!isObject(written) || Object.keys(written).some((key) => !RATES.includes(key)))
    throw new BadValue('a map with input and output, and perhaps cache_read and cache_write', [model]);
  const rate = (key: string): number => {
    const value = written[key];
    if (typeof value === 'number' && Number.isFinite(value) && value >= 0) return value;
    throw new BadValue('a number: the dollars for a million tokens', [model, key]);
  };
  const optional = (key: string): number | undefined => (written[key] === undefined ? undefined : rate(key));
  return {
    input: rate('input'),
    output: rate('output'),
    cacheRead: optional('cache_read'),
    cacheWrite: optional('cache_write'),
  };
}
