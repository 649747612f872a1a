import * as z from 'zod';
import { stepMessages } from '../../api/schemas/agent.ts';
import { queryCount } from '../../api/schemas/common.ts';
import { attemptContents, node as nodeSchema } from '../../api/schemas/nodes.ts';
import { messageViews } from '../../api/views/agent.ts';
import { contentsView } from '../../api/views/attempt.ts';
import { nodeView } from '../../api/views/node.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, stepStatuses } from '../../run/status.ts';
import { findAttempt, findPastOrPresentNode } from '../../services/logs/find-log.ts';
import { isInterrupted } from '../../services/runs/read-runs.ts';
import { type Call, READ } from '../route.ts';
import { rowOf, runRoutes, stateAt } from '../run-route.ts';

const STEP = '/steps/{stepName}';

export const stepRoutes = [
  ...runRoutes(`GET ${STEP}`, { summary: 'Read a step', needs: READ, response: nodeSchema }, async (call) => {
    const { state, node, interrupted } = await stepOf(call);
    return nodeView(state, node, interrupted);
  }),

  ...runRoutes(
    `GET ${STEP}/attempts/{attempt}`,
    { summary: "An attempt's child runs and loop items", needs: READ, response: attemptContents },
    async (call) => {
      const { state, node } = await stepOf(call);
      return contentsView(state, node, findAttempt(node, Number(call.param('attempt'))));
    },
  ),

  ...runRoutes(
    `GET ${STEP}/messages`,
    {
      summary: "A step's conversation",
      needs: READ,
      query: z.object({ attempt: queryCount.min(1).optional().describe('Of a chat step. By default, its latest.') }),
      response: stepMessages,
    },
    async (call) => {
      const { state, node, interrupted } = await stepOf(call);
      const { attempt } = call.query;
      return {
        messages: await messageViews(state, node, attempt === undefined ? undefined : findAttempt(node, attempt)),
        stepStatus: stepStatuses.indexOf(node.status),
        stepStatusLabel: node.status,
        interrupted: interrupted && isActive(node.status),
        hasMore: isActive(node.status),
      };
    },
  ),
];

async function stepOf(call: Call): Promise<{ state: RunState; node: StepNode; interrupted: boolean }> {
  const row = await rowOf(call);
  const state = await stateAt(call.engine, row);
  return { state, node: findPastOrPresentNode(state, call.param('stepName')), interrupted: isInterrupted(row) };
}
