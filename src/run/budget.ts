import { Refusal } from '../values/failure.ts';
import { runLabel } from '../workflow/full-name.ts';
import type { Budget } from '../workflow/workflow.ts';
import type { Ledger } from './ledger.ts';
import { describeBudget, describeSpend, type Spend, tokensOf } from './spend.ts';
import type { RunState } from './state.ts';

export interface BudgetAccount {
  readonly budget?: Budget;
  readonly ledger: Pick<Ledger, 'total' | 'atLastRaise'>;
}

/** `usd_per_day` holds over any period of this length, so that a night does not get two days' worth. */
export const DAY_MS = 86_400_000;

const NAMED_SPENDERS = 3;
/** How many calls may not report their usage. Otherwise an agent that keeps timing out never reaches a limit. */
const MOST_UNREPORTED = 3;

/** The limit that forbids another call: it is spent, or too many calls have not reported their usage. */
export function reachedLimit(account: BudgetAccount): keyof Budget | undefined {
  return spentLimit(account) ?? (['tokens', 'usd'] as const).find((limit) => unreportedLeft(account, limit) <= 0);
}

/** How many more calls may fail to report the usage that this limit counts. */
function unreportedLeft({ budget, ledger }: BudgetAccount, limit: keyof Budget): number {
  if (budget?.[limit] === undefined) return Number.POSITIVE_INFINITY;
  const most = unreportedIn(ledger.atLastRaise, limit) + MOST_UNREPORTED;
  return most - unreportedIn(ledger.total, limit);
}

/** A call that was only cut short is left out: it brought the limit nearer by all but its last reply. */
function unreportedIn(spend: Spend | undefined, limit: keyof Budget): number {
  return spend ? (limit === 'usd' ? spend.unpriced : spend.uncounted) - (spend.cutShort ?? 0) : 0;
}

/** The limit that the reported figures alone have reached. */
export function spentLimit({ budget, ledger: { total } }: BudgetAccount): keyof Budget | undefined {
  if (!budget || !total) return undefined;
  if (tokensOf(total) >= (budget.tokens ?? Number.POSITIVE_INFINITY)) return 'tokens';
  return total.usd >= (budget.usd ?? Number.POSITIVE_INFINITY) ? 'usd' : undefined;
}

/** The error for a reached budget: what was spent, by which steps, and how to go on. `step` was refused. */
export function describeReached(state: RunState, total: Spend | undefined, limit: keyof Budget, step: string): string {
  const { budget, origin } = state;
  const amount = describeBudget({ [limit]: budget?.[limit] });
  const spenders = [...state.steps.nodes.values(), ...state.handlers.nodes.values()]
    .flatMap(({ id, spend }) => (spend ? { id, spend, size: limit === 'usd' ? spend.usd : tokensOf(spend) } : []))
    .sort((a, b) => b.size - a.size);
  const shares = spenders.slice(0, NAMED_SPENDERS).map(({ id, spend }) => `"${id}": ${describeSpend(spend)}`);
  if (spenders.length > NAMED_SPENDERS) shares.push(`and ${spenders.length - NAMED_SPENDERS} more`);
  const doubt = spentLimit({ budget, ledger: { total } })
    ? ''
    : `${unreportedIn(total, limit)} calls did not report their full ${limit === 'usd' ? 'cost' : 'tokens'}, ` +
      'as after a timeout, so what is left is unknown. ';
  return (
    `budget reached at step "${step}": run ${runLabel(origin)} may spend ${amount} and has spent ` +
    `${total ? describeSpend(total) : 'nothing'}${shares.length > 0 ? ` (${shares.join('; ')})` : ''}. ` +
    `${doubt}To carry on, retry that run with --budget ${limit}=N`
  );
}

export function describeDayReached(budget: Budget, total: Spend | undefined, step: string): string {
  return (
    `budget reached at step "${step}": all runs together may spend ${describeBudget(budget)} a day, and in the last ` +
    `24 hours have spent ${total ? describeSpend(total) : 'nothing'}. ` +
    'To carry on, retry later, or raise budget.usd_per_day in config.yaml'
  );
}

/** Reads what `--budget` was given: `tokens=N`, `usd=N`, or both with a comma between. */
export function parseBudget(texts: readonly string[]): Budget {
  const budget: { tokens?: number; usd?: number } = {};
  for (const text of texts.flatMap((each) => each.split(','))) {
    const [, tokens, usd] = /^(?:tokens=(\d+)|usd=(\d*\.?\d+))$/.exec(text.trim()) ?? [];
    if (tokens) budget.tokens = Number(tokens);
    else if (usd) budget.usd = Number(usd);
    else throw new Refusal('invalid', `invalid budget "${text}"; write tokens=2000000 or usd=7.50`);
  }
  return budget;
}

/** Throws unless a retry may replace the run's limits with these. */
export function checkNewBudget({ budget, ledger, origin }: RunState, raised: Budget): void {
  const run = `run ${runLabel(origin)}`;
  for (const limit of ['tokens', 'usd'] as const) {
    if (raised[limit] === undefined) continue;
    if (budget?.[limit] === undefined) throw new Refusal('invalid', `${run} has no ${limit} budget to raise`);
    if (!(raised[limit] > 0) || spentLimit({ budget: { [limit]: raised[limit] }, ledger })) {
      const spent = ledger.total ? describeSpend(ledger.total) : 'nothing';
      throw new Refusal(
        'invalid',
        `a budget is for the whole run: ${limit} must exceed what ${run} has spent (${spent})`,
      );
    }
  }
}
