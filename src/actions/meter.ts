import type { ModelMeter } from '../models/request.ts';
import type { AgentReport } from '../process/readers/reader.ts';
import { Failure } from '../values/failure.ts';
import type { Spender } from '../workflow/action-spec.ts';

/** Nothing more may be spent, so no fallback is tried either. */
export class BudgetReached extends Failure {}

/** Keeps an attempt's model calls and coding agents within the run's budget, and records what they use. */
export interface Meter {
  readonly models: ModelMeter;
  /** Comes before each launch of a coding agent. Returns the dollars that are left, when a budget limits them. */
  admitAgent(agent: Spender): Promise<number | undefined>;
  /** Comes after the launch. No report means that what it used is unknown. */
  recordAgent(source: string, report: AgentReport | undefined): Promise<void>;
  /** Throws `BudgetReached`, and halts the run, if nothing is left. */
  check(): Promise<void>;
}
