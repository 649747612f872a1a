import type { Verification } from '../../director/control-calls.ts';
import type { ModelReply, ModelRequest } from '../../models/request.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { AttemptResult } from '../../run/events.ts';
import type { Condition } from '../../workflow/step.ts';
import type { StepAttempt } from './step-attempt.ts';
import type { Work } from './work.ts';

/**
 * What answers in place of the world under `reprise test`. Where an answer may be undefined, that means to go on as
 * usual. Whatever is not asked here still cannot launch anything, because every launch has to pass `admitLaunch`.
 */
export interface Script {
  /** Without any, a run needs no containers. */
  readonly hasRealSteps: boolean;
  /** Whether the operation's step truly executes. */
  isReal(work: Work): boolean;
  /** Throws unless the operation's step is real. */
  admitLaunch(work: Work): void;
  /** The result in place of a step's body. What it has as `published` is all that the step publishes. */
  body(attempt: StepAttempt): Promise<Partial<AttemptResult> | undefined>;
  /** Whether a condition is met, after `negate`. */
  verdict(work: Work, condition: Condition): boolean | undefined;
  /** How the command check at this place in the step's list ends. */
  commandCheck(work: Work, index: number, isBaseline: boolean): CommandEnding | undefined;
  /** The reply of the critic at this place in the step's list, or its choice among candidates. */
  criticReply(work: Work, index: number | 'choice'): string | undefined;
  modelReply(work: Work, request: ModelRequest): ModelReply;
  verification(work: Work): Verification;
}

export type CommandEnding = Pick<LaunchResult, 'ending' | 'exitCode' | 'error' | 'stderrTail'>;

/** Whether a test stands in for this operation's step, which must then leave no trace outside the run. */
export function isScripted(work: Work): boolean {
  return work.run.engine.script?.isReal(work) === false;
}
