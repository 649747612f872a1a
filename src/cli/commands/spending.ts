import { spendingView } from '../../api/views/spending.ts';
import { describeBudget, describeSpend } from '../../run/spend.ts';
import { MOST_DAYS, readSpending } from '../../services/runs/spending.ts';
import { Refusal } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print, printJson } from '../print/output.ts';
import { oneLine } from '../print/safe-text.ts';

export async function spending(call: Invocation): Promise<void> {
  const days = Number(call.flags.all('days').at(-1) ?? 1);
  if (!Number.isInteger(days) || days < 1 || days > MOST_DAYS)
    throw new Refusal('invalid', `--days must be a whole number from 1 to ${MOST_DAYS}`);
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
