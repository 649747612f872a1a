import { BudgetReached } from '../../../actions/meter.ts';
import { describeDayReached, describeReached, type reachedLimit, spentLimit } from '../../../run/budget.ts';
import { withEnclosing } from '../../../run/node.ts';
import type { Work } from '../../context/work.ts';
import { callChain, type RunBalance } from './limits.ts';

/**
 * Halts the runs under the outermost budget that is reached, since raising an inner one alone would not help, and throws
 * `BudgetReached`. Runs on other machines stop when they next look at the same balance.
 */
export async function haltIfReached(
  work: Work,
  balances: readonly RunBalance[],
  limitOf: typeof reachedLimit,
): Promise<void> {
  for (const { owner, budget, total } of balances) {
    const account = { budget, ledger: { total, atLastRaise: owner?.ledger.atLastRaise } };
    const limit = owner ? limitOf(account) : spentLimit(account);
    if (!limit) continue;
    const chain = callChain(work);
    const index = chain.findIndex(({ state }) => state.origin.key === owner?.origin.key);
    const halted = index === -1 ? chain : chain.slice(0, index + 1);
    const step = (halted.at(-1) ?? work).node.id;
    const error = owner ? describeReached(owner, total, limit, step) : describeDayReached(budget, total, step);
    await Promise.all(halted.map((each) => halt(each, error)));
    throw new BudgetReached(error);
  }
}

async function halt({ state, node, driver }: Work, error: string): Promise<void> {
  // A handler only fails: the run's own work is over, or waits for a person whose answer must not be lost.
  if (state.halt || withEnclosing(node).at(-1)?.graph === state.handlers) return;
  await driver.record([{ type: 'run.over-budget', node: node.id, error }]);
}
