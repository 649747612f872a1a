import { viewUsage } from '../../run/spend.ts';
import type { SpendingReport } from '../../services/runs/spending.ts';
import { timeText } from '../../values/time.ts';
import type { Spending } from '../schemas/usage.ts';

export function spendingView({ since, total, usdPerDay, groups }: SpendingReport): Spending {
  return {
    since: timeText(since),
    usage: viewUsage(total),
    usdPerDay,
    groups: groups.map(({ workflow, agent, model, spend }) => ({
      dagName: workflow,
      agent,
      model,
      usage: viewUsage(spend) ?? spend,
    })),
  };
}
