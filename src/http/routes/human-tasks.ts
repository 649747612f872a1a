import * as z from 'zod';
import { remember } from '../../api/schemas/lessons.ts';
import {
  type Completion,
  completion,
  completionQuery,
  pushBack,
  pushBackQuery,
  resumption,
} from '../../api/schemas/requests.ts';
import type { DecideRequest, DecisionOutcome } from '../../services/runs/decide.ts';
import { ensureCarriedOn } from '../../services/runs/resume.ts';
import { Refusal } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { type DecisionCall, decideAsCaller } from '../decide.ts';
import { RUN, route } from '../route.ts';
import { RUN_PATH, rowOf, runRoutes } from '../run-route.ts';

/** Passed on untouched: the task's own form is what checks it. */
const answer = z.unknown().meta({ type: 'object', description: "The form's values, or `{}` when there is no form." });
/** No field of a form has a `$` in its name. */
const feedback = z.looseObject({ $remember: remember }).describe("The feedback form's values.");
const decision = { needs: RUN, query: completionQuery, body: answer };

export const humanTaskRoutes = [
  ...runRoutes(
    'POST /human-tasks/{stepId}/complete',
    { summary: 'Complete a task', ...decision, response: completion },
    async (call) => {
      const outcome = await decideTask(call, 'complete', call.body);
      const { isRepeat: alreadyCompleted, remainingOpen: remainingWaitingSteps } = outcome;
      return { ...outcomeView(call, outcome), alreadyCompleted, remainingWaitingSteps };
    },
  ),

  ...runRoutes(
    'POST /human-tasks/{stepId}/push-back',
    { summary: 'Send the work back', ...decision, query: pushBackQuery, body: feedback, response: pushBack },
    async (call) => {
      const { $remember, ...body } = call.body;
      const outcome = await decideTask(call, 'push-back', body, $remember);
      const { target: rewindTo = '', iteration, isRepeat: alreadyPushedBack } = outcome;
      return { ...outcomeView(call, outcome), rewindTo, iteration, alreadyPushedBack };
    },
  ),

  route(
    `POST ${RUN_PATH}/human-tasks/resume`,
    { summary: 'See to it that a decided run has a process', needs: RUN, response: resumption },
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

function decideTask(
  call: DecisionCall,
  verb: 'complete' | 'push-back',
  values: unknown,
  remember?: DecideRequest['remember'],
): Promise<DecisionOutcome> {
  return decideAsCaller(call, {
    on: 'task',
    step: call.param('stepId'),
    verb,
    answer: { json: values as JsonObject },
    remember,
  });
}

function outcomeView(
  { param }: DecisionCall,
  { resume, warning }: DecisionOutcome,
): Omit<Completion, 'alreadyCompleted' | 'remainingWaitingSteps'> {
  const run = { dagName: param('name'), dagRunId: param('dagRunId'), stepId: param('stepId') };
  return { ...run, queued: resume === 'queued', resumeRequested: resume !== 'none', warning };
}
