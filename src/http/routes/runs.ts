import * as z from 'zod';
import { storedDefinition } from '../../engine/definition/definition.ts';
import { findNode } from '../../engine/logs/find-log.ts';
import { isInterrupted } from '../../engine/requests/find-run.ts';
import { pageOfRuns } from '../../engine/requests/list-runs.ts';
import { collectedOutputs } from '../../run/run-outputs.ts';
import { isActive, isFinished, stepStatuses } from '../../run/status.ts';
import { timeText } from '../../values/time-text.ts';
import { type Call, READ, route } from '../route.ts';
import { addressOf, rowOf, runRoutes, stateAt, stateOf } from '../run-route.ts';
import { stepMessages } from '../schemas/agent.ts';
import { queryCount } from '../schemas/common.ts';
import { type RunPage, runDetailsBody, runOutputs, runPage, subRuns } from '../schemas/runs.ts';
import { messageViews } from '../views/messages.ts';
import { detailsView, summaryViews } from '../views/run.ts';

const listQuery = z.object({
  status: z.string().optional().describe('Codes or labels; repeat it, or put commas between them.'),
  fromDate: queryCount.optional().describe("Unix seconds. With no date or id: today's runs, and all unfinished ones."),
  toDate: queryCount.optional(),
  dagRunId: z.string().optional().describe('Part of the id.'),
  name: z.string().optional().describe('Part of the name.'),
  labels: z.string().optional(),
  limit: queryCount.min(1).max(500).default(100),
  cursor: z.string().optional().describe('The nextCursor of an earlier page.'),
});

const read = { method: 'get', needs: READ } as const;
const list = { ...read, query: listQuery, response: runPage };

export const readRunRoutes = [
  route({ ...list, path: '/dag-runs', summary: 'List runs, newest first' }, listRuns),
  route({ ...list, path: '/dag-runs/{name}', summary: "List a workflow's runs" }, listRuns),

  ...runRoutes({ ...read, path: '', summary: 'Read a run', response: runDetailsBody }, async (call) => {
    const row = await rowOf(call);
    return { dagRunDetails: await detailsView(call.engine, row, await stateAt(call.engine, row)) };
  }),

  ...runRoutes(
    { ...read, path: '/spec', summary: 'The text that a run started from', response: z.object({ spec: z.string() }) },
    async (call) => {
      const { origin } = await stateOf(call);
      return { spec: (await storedDefinition(call.engine.store, origin.definition)).bundle.files[origin.file] ?? '' };
    },
  ),

  ...runRoutes({ ...read, path: '/outputs', summary: "A run's outputs", response: runOutputs }, async (call) => {
    const row = await rowOf(call);
    const state = await stateAt(call.engine, row);
    const { name: dagName, id: dagRunId, status, params } = row;
    const completedAt = timeText(isFinished(status) ? row.endedAt : undefined);
    const metadata = { dagName, dagRunId, attemptId: state.attempt?.id ?? '', status, completedAt, params };
    return { metadata, outputs: collectedOutputs(state) };
  }),

  ...runRoutes(
    {
      ...read,
      path: '/sub-dag-runs',
      summary: "A run's children, oldest first",
      query: z.object({ parentSubDAGRunId: z.string().optional() }),
      response: subRuns,
    },
    async (call) => {
      const address = addressOf(call);
      const parent = await rowOf(call, { ...address, childId: call.query.parentSubDAGRunId ?? address.childId });
      const { nodes } = await stateAt(call.engine, parent);
      const callers = new Map(
        [...nodes.values()].flatMap((node) => [...node.pass.children.keys()].map((child) => [child, node.id])),
      );
      const views = await summaryViews(call.engine, await call.engine.store.listRuns({ parentKey: parent.key }));
      return {
        subRuns: views.reverse().map((run) => ({ ...run, dagName: run.name, parentNodeId: callers.get(run.dagRunId) })),
      };
    },
  ),

  ...runRoutes(
    { ...read, path: '/steps/{stepName}/messages', summary: "A step's conversation", response: stepMessages },
    async (call) => {
      const row = await rowOf(call);
      const state = await stateAt(call.engine, row);
      const node = findNode(state, call.param('stepName'));
      return {
        messages: await messageViews(state, node),
        stepStatus: stepStatuses.indexOf(node.status),
        stepStatusLabel: node.status,
        interrupted: isInterrupted(row) && isActive(node.status),
        hasMore: isActive(node.status),
      };
    },
  ),
];

async function listRuns({ engine, query, param }: Call<z.infer<typeof listQuery>>): Promise<RunPage> {
  const { rows, nextCursor } = await pageOfRuns(engine, query, param('name') || undefined);
  return { dagRuns: await summaryViews(engine, rows), nextCursor };
}
