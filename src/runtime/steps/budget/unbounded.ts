import type { MeteredAgent } from '../../../actions/meter.ts';
import type { PriceList } from '../../../process/price-list.ts';
import { DAY_MS } from '../../../run/budget.ts';
import { describeUnpriced } from '../../../run/price.ts';
import { Failure } from '../../../values/failure.ts';
import { unboundedProblem } from '../../../workflow/root/budget.ts';
import type { Work } from '../../context/work.ts';
import { limitsUsd, type RunBalance } from './limits.ts';

const SOME_TOKENS = { input: 1000, output: 1000, cached: 500 };

/** Throws if these budgets could not be kept with this agent. */
export async function refuseUnbounded(
  work: Work,
  agent: MeteredAgent,
  balances: readonly RunBalance[],
  prices: PriceList,
): Promise<void> {
  if (balances.length === 0) return;
  const limit = limitsUsd(balances) ? 'usd' : 'tokens';
  const model = agent.model === undefined ? undefined : { name: agent.model };
  if (model && limit === 'usd') await prices.load(model);
  const isFree = model && prices.ofReply(model, SOME_TOKENS) === 0;
  if (isFree && balances.every(({ owner }) => !owner)) return;

  const isOfRun = balances.some(({ owner }) => owner?.budget?.[limit] !== undefined);
  const problem = unboundedProblem(agent, limit, isOfRun ? limit : 'usd_per_day in config.yaml');
  if (problem) throw new Failure(problem);
  if (limit === 'tokens' || agent.reports === 'cost') return;
  if (model && !prices.knows(model)) throw new Failure(describeUnpriced(model.name));
  if (!model && balances.some(({ owner }) => !owner)) await refuseIfLatelyUnpriced(work, agent, prices);
}

/**
 * Some agents name their model only when they end, or never. If one has used tokens today that still have no price, more
 * runs of it would all go uncounted by the day's budget.
 */
async function refuseIfLatelyUnpriced(
  { run, driver }: Work,
  { provider }: MeteredAgent,
  prices: PriceList,
): Promise<void> {
  const { store, clock } = run.engine;
  const groups = await driver.withStoreRetry(() => store.spending.groups(clock.now() - DAY_MS));
  for (const { agent, model, spend } of groups) {
    if (agent !== provider || spend.unpriced <= spend.uncounted) continue;
    if (model) await prices.load({ name: model });
    if (!model || !prices.knows({ name: model })) throw new Failure(describeUnpriced(model));
  }
}
