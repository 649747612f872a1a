import type { Budget } from '../workflow/workflow.ts';
import { type Reported, roundUsd, type Spend, tokensOf } from './spend.ts';

/** A limit, with what all the runs under it have spent, on any machine and in calls that are still going. */
export interface Balance {
  readonly budget: Budget;
  readonly total?: Spend;
  /** How many coding agents draw on it at this moment, the one that asks included. */
  readonly agents: number;
}

/** What one launch of a coding agent may use in all. */
export interface Allowance {
  /** If the others spend no more. */
  readonly most: Budget;
  /** If each of the others spends an equal part of what is left. */
  readonly share: Budget;
}

/** `own` is what the launch has used so far, which the balances already include. */
export function allowanceOf(balances: readonly Balance[], own: Reported = {}): Allowance {
  const used = { usd: own.usd ?? 0, tokens: own.tokens ? own.tokens.input + own.tokens.output : 0 };
  const least = (limit: keyof Budget, isShared: boolean): number | undefined => {
    const parts = balances.flatMap(({ budget, total, agents }) => {
      const most = budget[limit];
      if (most === undefined) return [];
      const spent = total ? (limit === 'usd' ? total.usd : tokensOf(total)) : 0;
      return Math.max(0, most - spent) / (isShared ? Math.max(1, agents) : 1);
    });
    return parts.length > 0 ? roundUsd(used[limit] + Math.min(...parts)) : undefined;
  };
  const amounts = (isShared: boolean): Budget => ({ tokens: least('tokens', isShared), usd: least('usd', isShared) });
  return { most: amounts(false), share: amounts(true) };
}

export function hasUsedUp({ tokens, usd = 0 }: Reported, amounts: Budget): boolean {
  const count = tokens ? tokens.input + tokens.output : 0;
  return count >= (amounts.tokens ?? Number.POSITIVE_INFINITY) || usd >= (amounts.usd ?? Number.POSITIVE_INFINITY);
}
