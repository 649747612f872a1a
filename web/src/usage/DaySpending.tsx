import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Spending } from '../../../src/api/schemas/usage.ts';
import { describeBudget, describeCost, describeSpend } from '../../../src/run/spend.ts';
import { useLive } from '../api/queries.ts';

/** What all runs have cost in the last 24 hours, or nothing if there was no call and there is no limit. */
export function DaySpending(): ReactNode {
  // An agent that is working sends no event.
  const { usage, usdPerDay, groups = [] } = useLive<Spending>('/spending', { everyMs: 15_000 }).data ?? {};
  if (!usage && !usdPerDay) return null;
  const parts = groups.map(
    ({ dagName, agent, model, usage: part }) =>
      `${[dagName, agent, model].filter(Boolean).join(' · ')}: ${describeSpend(part)}`,
  );
  return (
    <span className="row muted" title={parts.join('\n')}>
      <Coins /> Last 24 hours: {usage ? describeCost(usage) : 'nothing'}
      {usdPerDay && ` · budget ${describeBudget({ usd: usdPerDay })}`}
    </span>
  );
}
