import { costAt, latestOfFamily, type ModelName, type OwnPrices, ownRates } from '../run/price.ts';
import type { Tokens } from '../run/spend.ts';

const NOTHING: Tokens = { input: 0, output: 0, cached: 0 };
/** Shorter than any prompt for which a provider charges a higher rate. */
const SHORT_PROMPT = 100_000;

let table: typeof import('@pydantic/genai-prices') | undefined;

/** Prices tokens by `config.yaml`, and otherwise by the table that Reprise is installed with. It uses no network. */
export class PriceList {
  constructor(private readonly own: OwnPrices) {}

  /** Call before pricing. The table is large, so it is not loaded for a model that cannot need it. */
  async load(model?: ModelName): Promise<void> {
    if (model && (model.provider === 'local' || ownRates(this.own, model))) return;
    table ??= await import('@pydantic/genai-prices');
  }

  knows(model: ModelName): boolean {
    return this.ofReply(model, NOTHING) !== undefined;
  }

  /** The dollars for one request and its reply. */
  ofReply(model: ModelName, tokens: Tokens): number | undefined {
    const rates = ownRates(this.own, model);
    if (rates) return costAt(rates, tokens);
    const { input, output, cached, written = 0 } = tokens;
    const usage = {
      // The table throws if the parts exceed the whole, which a server's figures may.
      input_tokens: Math.max(input, cached + written),
      cache_read_tokens: cached,
      cache_write_tokens: written,
      output_tokens: output,
    };
    return table?.calcPrice(usage, model.name, { providerId: model.provider })?.total_price;
  }

  /** The dollars for a sum over requests whose sizes are unknown, at the rate for short prompts. */
  ofSum(model: ModelName, { input, output, cached, written = 0 }: Tokens): number | undefined {
    const parts = Math.max(1, input / SHORT_PROMPT);
    const part = { input: input / parts, output: output / parts, cached: cached / parts, written: written / parts };
    const usd = this.ofReply(model, part);
    return usd === undefined ? undefined : usd * parts;
  }

  /** The model itself if it has a price, or else the latest of its family that has one. */
  nearest(name: string): string {
    if (this.knows({ name })) return name;
    const known = table?.findProvider({ modelId: name })?.models.map(({ id }) => id) ?? [];
    return latestOfFamily(name, known) ?? name;
  }
}
