import * as z from 'zod';
import { queryCount } from '../../api/schemas/common.ts';
import { type RunPage, runDetailsBody, runOutputs, runPage, subRuns } from '../../api/schemas/runs.ts';
import { summaryViews } from '../../api/views/run.ts';
import { isFinished } from '../../run/status.ts';
import { everyNode, publicId } from '../../run/views/attempts.ts';
import { collectedOutputs } from '../../run/views/run-outputs.ts';
import { pageOfRuns } from '../../services/runs/list-runs.ts';
import { listRuns, readSpec } from '../../services/runs/read-runs.ts';
import { timeText } from '../../values/time.ts';
import { type Call, READ, route } from '../route.ts';
import { addressOf, detailsOf, rowOf, runRoutes, stateAt, stateOf } from '../run-route.ts';

const listQuery = z.object({
  q: z.string().optional().describe("Beginnings of words of the workflow's name, the id, a param or a label."),
  status: z.string().optional().describe('Codes or labels; repeat it, or put commas between them.'),
  fromDate: queryCount.optional().describe("Unix seconds. With no date, id or q: today's runs, and unfinished ones."),
  toDate: queryCount.optional(),
  dagRunId: z.string().optional().describe('Part of the id.'),
  name: z.string().optional().describe('Part of the name.'),
  labels: z.string().optional(),
  limit: queryCount.min(1).max(500).default(100),
  cursor: z.string().optional().describe('The nextCursor or prevCursor of another page.'),
});

const list = { needs: READ, query: listQuery, response: runPage };

export const readRunRoutes = [
  route('GET /dag-runs', { summary: 'List runs, newest first', ...list }, runsPage),
  route('GET /dag-runs/{name}', { summary: "List a workflow's runs", ...list }, runsPage),

  ...runRoutes('GET /', { summary: 'Read a run', needs: READ, response: runDetailsBody }, async (call) => ({
    dagRunDetails: await detailsOf(call.engine, await rowOf(call)),
  })),

  ...runRoutes(
    'GET /spec',
    { summary: 'The text that a run started from', needs: READ, response: z.object({ spec: z.string() }) },
    async (call) => ({ spec: await readSpec(call.engine, await stateOf(call)) }),
  ),

  ...runRoutes('GET /outputs', { summary: "A run's outputs", needs: READ, response: runOutputs }, async (call) => {
    const row = await rowOf(call);
    const state = await stateAt(call.engine, row);
    const { name: dagName, id: dagRunId, status, params } = row;
    const completedAt = timeText(isFinished(status) ? row.endedAt : undefined);
    const metadata = { dagName, dagRunId, attemptId: state.attempt?.id ?? '', status, completedAt, params };
    return { metadata, outputs: collectedOutputs(state) };
  }),

  ...runRoutes(
    'GET /sub-dag-runs',
    {
      summary: "A run's children, oldest first",
      needs: READ,
      query: z.object({ parentSubDAGRunId: z.string().optional() }),
      response: subRuns,
    },
    async (call) => {
      const address = addressOf(call);
      const parent = await rowOf(call, { ...address, childId: call.query.parentSubDAGRunId ?? address.childId });
      const state = await stateAt(call.engine, parent);
      const callers = new Map(
        everyNode(state).flatMap((node) =>
          node.attempts.flatMap(({ children = [] }) => children.map(({ id }) => [id, publicId(state, node)] as const)),
        ),
      );
      const views = await summaryViews(call.engine, await listRuns(call.engine, { parentKey: parent.key }));
      return {
        subRuns: views.reverse().map((run) => ({ ...run, dagName: run.name, parentNodeId: callers.get(run.dagRunId) })),
      };
    },
  ),
];

async function runsPage({ engine, query, param }: Call<z.infer<typeof listQuery>>): Promise<RunPage> {
  const { rows, ...cursors } = await pageOfRuns(engine, query, param('name') || undefined);
  return { dagRuns: await summaryViews(engine, rows), ...cursors };
}
