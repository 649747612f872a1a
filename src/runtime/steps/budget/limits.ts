import type { Balance } from '../../../run/allowance.ts';
import { DAY_MS } from '../../../run/budget.ts';
import type { RunState } from '../../../run/state.ts';
import { isCodingAgent } from '../../../workflow/step.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { Journal } from '../../journal/journal.ts';

export interface RunBalance extends Balance {
  /** The run whose budget it is. Absent for the budget of a day. */
  readonly owner?: RunState;
}

/** Only a retry changes a budget, and that takes the child anew. */
const ancestorsElsewhere = new WeakMap<OwnedRun, readonly RunState[]>();

/** This operation, then the one that called its run, and so on for as far as this process drives them. */
export function callChain(work: Work): Work[] {
  const chain: Work[] = [];
  for (let each: Work | undefined = work; each; each = each.run.caller?.work) chain.push(each);
  return chain;
}

/** The budgets that hold over an operation, the outermost first, each with what the store says is spent under it. */
export async function readBalances(work: Work): Promise<RunBalance[]> {
  const { store, clock, host } = work.run.engine;
  const chain = callChain(work);
  const top = chain.at(-1) ?? work;
  const states = [...chain.map(({ state }) => state), ...(await ancestorsOf(top.run))];
  const balances: RunBalance[] = [];
  const { usdPerDay } = host.settings;
  if (usdPerDay !== undefined) {
    const { total, running } = await store.spending.total({ since: clock.now() - DAY_MS });
    balances.push({ budget: { usd: usdPerDay }, total, agents: running });
  }
  for (const owner of states.toReversed()) {
    if (!owner.budget) continue;
    const { total, running } = await store.spending.total({ key: owner.origin.key, isRoot: !owner.origin.parent });
    balances.push({ owner, budget: owner.budget, total, agents: running });
  }
  return balances;
}

export function limitsUsd(balances: readonly RunBalance[]): boolean {
  return balances.some(({ budget }) => budget.usd !== undefined);
}

/** Counts an agent that is about to start, and those that start with it and so are not in the store yet either. */
export function withStartingAgents(balances: readonly RunBalance[], work: Work): RunBalance[] {
  return balances.map((balance) => {
    let starting = 1;
    for (const { state } of callChain(work)) {
      const open = [...state.operations.values()];
      const agents = open.filter(({ kind, node }) => kind === 'attempt' && isCodingAgent(node?.step));
      starting *= Math.max(1, agents.length + state.children.open.size);
      if (state.origin.key === balance.owner?.origin.key) break;
    }
    return { ...balance, agents: Math.max(balance.agents + 1, starting) };
  });
}

async function ancestorsOf(run: OwnedRun): Promise<readonly RunState[]> {
  const known = ancestorsElsewhere.get(run);
  if (known) return known;
  const states: RunState[] = [];
  for (let { parent } = run.journal.state.origin; parent; parent = states.at(-1)?.origin.parent) {
    const row = await run.engine.store.run(parent.key);
    if (!row) break;
    states.push((await Journal.open(run.engine, row)).state);
  }
  ancestorsElsewhere.set(run, states);
  return states;
}
