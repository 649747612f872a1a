import * as z from 'zod';
import { remember } from '../../api/schemas/lessons.ts';
import { expectation, type GateResult, gateInputs, gateResult, pushBackQuery } from '../../api/schemas/requests.ts';
import type { DecideRequest } from '../../services/runs/decide.ts';
import { Refusal } from '../../values/failure.ts';
import { type DecisionCall, decideAsCaller } from '../decide.ts';
import { RUN } from '../route.ts';
import { runRoutes } from '../run-route.ts';

const decision = { needs: RUN, query: expectation, body: gateInputs, response: gateResult };

export const approvalRoutes = [
  ...runRoutes('POST /steps/{stepName}/approve', { summary: 'Approve a step', ...decision }, (call) =>
    decideGate(call, 'complete'),
  ),
  ...runRoutes(
    'POST /steps/{stepName}/push-back',
    { summary: 'Send a step back', ...decision, query: pushBackQuery, body: gateInputs.extend({ remember }) },
    (call) => decideGate(call, 'push-back'),
  ),
  ...runRoutes(
    'POST /steps/{stepName}/reject',
    {
      summary: 'Reject a step, and with it the run',
      ...decision,
      body: z.object({ reason: z.string().max(16_384).optional() }),
    },
    (call) => decideGate(call, 'reject'),
  ),
];

async function decideGate(
  call: DecisionCall<{ inputs?: Record<string, string>; reason?: string; remember?: DecideRequest['remember'] }>,
  verb: DecideRequest['verb'],
): Promise<GateResult> {
  const { param, query, body } = call;
  const step = param('stepName');
  const answer = { pairs: new Map(Object.entries(body.inputs ?? {})) };
  const { reason, remember } = body;
  const outcome = await decideAsCaller(call, { on: 'approval', step, verb, answer, reason, remember }).catch(
    (error) => {
      // Dagu's clients expect 400 for a gate that is not waiting. They never send an expected round or iteration.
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
