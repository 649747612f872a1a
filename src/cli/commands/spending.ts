import { spendingView } from '../../api/views/spending.ts';
import { describeBudget, describeSpend } from '../../run/spend.ts';
import { readSpending } from '../../services/runs/spending.ts';
import { daysFlag } from '../days-flag.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print, printJson } from '../print/output.ts';
import { oneLine } from '../print/safe-text.ts';

export async function spending(call: Invocation): Promise<void> {
  const days = daysFlag(call, 1);
  const report = await readSpending(await call.openEngine(), days);
  if (call.flags.has('json')) return printJson(spendingView(report));
  const { total, usdPerDay, groups } = report;
  print(`in the last ${days === 1 ? '24 hours' : `${days} days`}: ${total ? describeSpend(total) : 'nothing'}`);
  if (usdPerDay) print(`budget: ${describeBudget({ usd: usdPerDay })} a day`);
  const rows = groups.map(({ workflow, agent = '-', model = '-', spend }) =>
    [workflow, agent, model, String(spend.calls), describeSpend(spend)].map(oneLine),
  );
  if (rows.length > 0) print(`\n${columns([['WORKFLOW', 'AGENT', 'MODEL', 'CALLS', 'USAGE'], ...rows])}`);
}
