import type { Allowance } from '../run/allowance.ts';
import type { OwnPrices } from '../run/price.ts';
import type { Reported } from '../run/spend.ts';

/** How the keeper prices a coding agent's replies, and holds it to a budget. */
export interface MeterPlan {
  readonly prices: OwnPrices;
  /** The step's `model`, for replies that name none. */
  readonly model?: string;
  /** The CLI has prices of its own, so ours only stand in, and a related model's will do. */
  readonly reportsCost: boolean;
  readonly limit?: LimitPlan;
}

/** The keeper and the engine talk through two files, so that a later engine can take the first one's place. */
export interface LimitPlan {
  /** Holds until the engine writes another. */
  readonly allowance: Allowance;
  /** The CLI stops by itself at this cost, and more cleanly than the keeper could stop it. */
  readonly capUsd?: number;
  /** The keeper writes a `UsageSoFar` here. */
  readonly usedFile: string;
  /** The engine writes a `DatedAllowance` here. */
  readonly allowanceFile: string;
}

export interface UsageSoFar {
  readonly used: Reported;
  readonly model?: string;
}

export interface DatedAllowance extends Allowance {
  /** On the machine's steady clock. */
  readonly at: number;
}

/** How often each side looks for the other's news. */
export const METER_POLL_MS = 250;
