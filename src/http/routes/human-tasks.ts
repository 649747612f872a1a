import * as z from 'zod';
import type { DecisionOutcome } from '../../engine/requests/decide.ts';
import { ensureCarriedOn } from '../../engine/requests/resume.ts';
import { Refusal } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { type DecisionCall, decideAsCaller } from '../decide.ts';
import { RUN, route } from '../route.ts';
import { RUN_PATH, rowOf } from '../run-route.ts';
import { type Completion, completion, expectation, pushBack, resumption } from '../schemas/requests.ts';

const TASKS = `${RUN_PATH}/human-tasks`;

/** Passed on untouched: the task's own form is what checks it. */
const answer = z.unknown().meta({ type: 'object', description: "The form's values, or `{}` when there is no form." });
const decision = { method: 'post', needs: RUN, query: expectation, body: answer } as const;

export const humanTaskRoutes = [
  route(
    { ...decision, path: `${TASKS}/{stepId}/complete`, summary: 'Complete a task', response: completion },
    async (call) => {
      const outcome = await decideTask(call, 'complete');
      const { isRepeat: alreadyCompleted, remainingOpen: remainingWaitingSteps } = outcome;
      return { ...outcomeView(call, outcome), alreadyCompleted, remainingWaitingSteps };
    },
  ),

  route(
    { ...decision, path: `${TASKS}/{stepId}/push-back`, summary: 'Send the work back', response: pushBack },
    async (call) => {
      const outcome = await decideTask(call, 'push-back');
      const { target: rewindTo = '', iteration, isRepeat: alreadyPushedBack } = outcome;
      return { ...outcomeView(call, outcome), rewindTo, iteration, alreadyPushedBack };
    },
  ),

  route(
    {
      method: 'post',
      path: `${TASKS}/resume`,
      summary: 'See to it that a decided run has a process',
      needs: RUN,
      response: resumption,
    },
    async (call) => {
      const { name, id, rootKey, status, startedAt } = await rowOf(call);
      if (startedAt === undefined || (status !== 'queued' && status !== 'running')) {
        throw new Refusal('conflict', `dag-run ${id} has nothing to resume (status: ${status})`);
      }
      await ensureCarriedOn(call.engine, rootKey);
      // A decision and its place in the queue are stored together, so this request never has to queue the run.
      return { dagName: name, dagRunId: id, queued: false };
    },
  ),
];

function decideTask(call: DecisionCall, verb: 'complete' | 'push-back'): Promise<DecisionOutcome> {
  return decideAsCaller(call, {
    on: 'task',
    step: call.param('stepId'),
    verb,
    answer: { json: call.body as JsonObject },
  });
}

function outcomeView(
  { param }: DecisionCall,
  { resume, warning }: DecisionOutcome,
): Omit<Completion, 'alreadyCompleted' | 'remainingWaitingSteps'> {
  const run = { dagName: param('name'), dagRunId: param('dagRunId'), stepId: param('stepId') };
  return { ...run, queued: resume === 'queued', resumeRequested: resume !== 'none', warning };
}
