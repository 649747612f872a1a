import type { RunState } from '../../../run/state.ts';
import type { Work } from '../work.ts';

/** Brings a parent's ledger up to date with a child's. It passes totals, so that doing it twice counts nothing twice. */
export async function reportToCaller({ ledger, origin }: RunState, caller: Work): Promise<void> {
  const { total, denials } = ledger;
  const known = caller.state.ledger.children.get(origin.key);
  if (!total || total.calls === known?.total.calls) return;
  const news = denials.length > (known?.denials ?? 0) && { denials: [...denials] };
  await caller.driver.record([{ type: 'child.spent', node: caller.node.id, child: origin.key, total, ...news }]);
}
