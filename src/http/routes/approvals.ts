import * as z from 'zod';
import type { DecideRequest } from '../../engine/requests/decide.ts';
import { Refusal } from '../../values/failure.ts';
import { type DecisionCall, decideAsCaller } from '../decide.ts';
import { RUN } from '../route.ts';
import { runRoutes } from '../run-route.ts';
import { expectation, type GateResult, gateInputs, gateResult } from '../schemas/requests.ts';

const decision = { method: 'post', needs: RUN, query: expectation, body: gateInputs, response: gateResult } as const;

export const approvalRoutes = [
  ...runRoutes({ ...decision, path: '/steps/{stepName}/approve', summary: 'Approve a step' }, (call) =>
    decideGate(call, 'complete'),
  ),
  ...runRoutes({ ...decision, path: '/steps/{stepName}/push-back', summary: 'Send a step back' }, (call) =>
    decideGate(call, 'push-back'),
  ),
  ...runRoutes(
    {
      ...decision,
      path: '/steps/{stepName}/reject',
      summary: 'Reject a step, and with it the run',
      body: z.object({ reason: z.string().max(16_384).optional() }),
    },
    (call) => decideGate(call, 'reject'),
  ),
];

async function decideGate(
  call: DecisionCall<{ inputs?: Record<string, string>; reason?: string }>,
  verb: DecideRequest['verb'],
): Promise<GateResult> {
  const { param, query, body } = call;
  const step = param('stepName');
  const answer = { pairs: new Map(Object.entries(body.inputs ?? {})) };
  const outcome = await decideAsCaller(call, { on: 'approval', step, verb, answer, reason: body.reason }).catch(
    (error) => {
      // Dagu's clients expect 400 from a gate that is not waiting. One that says what it expects is not among them.
      const isDagus = (query.expectedIteration ?? query.expectedRound) === undefined;
      throw isDagus && error instanceof Refusal && error.kind === 'conflict'
        ? new Refusal('invalid', error.message)
        : error;
    },
  );
  return {
    dagRunId: param('dagRunId'),
    stepName: step,
    subDAGRunId: param('subDAGRunId') || undefined,
    resumed: verb !== 'reject' && outcome.resume !== 'none',
    approvalIteration: outcome.iteration,
  };
}
