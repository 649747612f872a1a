import type { ModelMeter } from '../models/request.ts';
import type { LaunchResult } from '../process/launch.ts';
import { Failure } from '../values/failure.ts';
import type { UsageSource } from '../workflow/action-spec.ts';

/** The run's budget is used up, so no fallback is tried either. */
export class BudgetReached extends Failure {}

/** A coding agent that is about to be launched. */
export interface MeteredAgent extends UsageSource {
  readonly provider: string;
  /** The model that the step names. */
  readonly model?: string;
  /** Its CLI takes a limit in dollars: all that is `left`, or its `share` if it can be resumed when it has used that. */
  readonly cap?: 'left' | 'share';
}

/** Keeps an attempt's model calls and coding agents within the run's budget, and records what they use. */
export interface Meter {
  readonly models: ModelMeter;
  /** Call before each launch of a coding agent. Returns the dollars to cap it at, if a budget limits them. */
  admitAgent(agent: MeteredAgent): Promise<number | undefined>;
  /** Call after the launch. With no report from the agent, its usage is recorded as unknown. */
  recordAgent(source: string, result: LaunchResult): Promise<void>;
  /** Throws `BudgetReached`, and halts the run, if nothing is left. */
  check(): Promise<void>;
}
