import type * as z from 'zod';
import type { pushBackQuery } from '../api/schemas/requests.ts';
import { type DecideRequest, type DecisionOutcome, decide, ResumeFailure } from '../services/runs/decide.ts';
import { ApiError } from './errors.ts';
import type { Call } from './route.ts';
import { addressOf, rowOf } from './run-route.ts';

export type DecisionCall<Body = unknown> = Call<z.infer<typeof pushBackQuery>, Body>;

/** Decides on the run that the path names, as the caller, and on the round that the query expects. */
export async function decideAsCaller(
  call: DecisionCall,
  decision: Omit<DecideRequest, 'run' | 'actor' | 'expected'>,
): Promise<DecisionOutcome> {
  const { id } = await rowOf(call);
  const expected = { iteration: call.query.expectedIteration, round: call.query.expectedRound };
  const senderMarks = await call.caller.marks?.();
  try {
    const sender = { actor: call.actor, senderMarks };
    return await decide(call.engine, {
      ...decision,
      ...sender,
      run: addressOf(call),
      expected,
      candidate: call.query.candidate,
      fromRound: call.query.fromRound,
    });
  } catch (error) {
    if (!(error instanceof ResumeFailure)) throw error;
    const stored = decision.verb === 'push-back' ? 'pushBackStored' : 'completionStored';
    const details = { [stored]: true, resumePending: true, dagRunId: id, stepId: decision.step };
    throw new ApiError(503, 'human_task_resume_failed', error.message, details);
  }
}
