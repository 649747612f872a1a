import { DAY_MS } from '../../run/budget.ts';
import { type Spend, sumSpend } from '../../run/spend.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { SpendingGroup } from '../../store/spending.ts';

export const MOST_DAYS = 3660;

export interface SpendingReport {
  readonly since: number;
  readonly total?: Spend;
  readonly usdPerDay?: number;
  readonly groups: readonly SpendingGroup[];
}

/** What was spent in the last so many periods of 24 hours. */
export async function readSpending({ store, clock, host }: Engine, days: number): Promise<SpendingReport> {
  const since = clock.now() - days * DAY_MS;
  const groups = await store.spending.groups(since);
  return { since, total: sumSpend(groups.map(({ spend }) => spend)), usdPerDay: host.settings.usdPerDay, groups };
}
