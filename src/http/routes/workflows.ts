import * as z from 'zod';
import type { Engine } from '../../engine/engine.ts';
import { readRun } from '../../engine/requests/find-run.ts';
import { findWorkflow } from '../../engine/workflows/directory.ts';
import { type ListedWorkflow, listed, pageOfWorkflows } from '../../engine/workflows/search.ts';
import { findSuspended } from '../../engine/workflows/suspension.ts';
import { timeText } from '../../values/time-text.ts';
import { READ, route } from '../route.ts';
import { addressOf, rowOf, stateAt } from '../run-route.ts';
import { queryCount, queryToggle } from '../schemas/common.ts';
import { type RunDetails, type RunHistory, runDetails, runHistory } from '../schemas/runs.ts';
import { type DagListItem, dagList, dagPage } from '../schemas/workflows.ts';
import { detailsView, neverRunView, summaryView } from '../views/run.ts';
import { dagDetailsView, dagSummaryView } from '../views/workflow.ts';

const listQuery = z.object({
  page: queryCount.min(1).default(1),
  perPage: queryCount.min(1).max(1000).default(50),
  name: z.string().default('').describe('Part of the name, file name or description.'),
  labels: z.string().default('').describe('With commas between them; a workflow must have all.'),
  active: queryToggle.default(false).describe('Only those with a schedule that is not suspended.'),
  sort: z.enum(['name', 'nextRun']).default('name'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

const read = { method: 'get', needs: READ } as const;

export const workflowRoutes = [
  route(
    { ...read, path: '/dags', summary: 'List workflows', query: listQuery, response: dagList },
    async ({ engine, query }) => {
      const { workflows, errors, pagination } = await pageOfWorkflows(engine, query);
      const dags = await Promise.all(workflows.map((each) => withLatestRun(engine, itemView(each))));
      return { dags, errors: [...errors], pagination };
    },
  ),

  route(
    { ...read, path: '/dags/{fileName}', summary: 'Read a workflow', response: dagPage },
    async ({ engine, param }) => {
      const entry = findWorkflow(engine.host, param('fileName'));
      const { name, file, text = '', version } = entry;
      const { suspended, nextRun, errors } = itemView(listed(engine.host, entry, await findSuspended(engine)));
      const [latest] = await engine.store.listRuns({ name, limit: 1 });
      return {
        dag: file && { ...dagDetailsView(file.entry), nextRun },
        latestDAGRun: latest ? await detailsView(engine, latest, await stateAt(engine, latest)) : neverRunView(name),
        suspended,
        localDags: [...(file?.children ?? [])].map(([name, child]) => ({
          name,
          dag: dagDetailsView(child),
          errors: [],
        })),
        errors,
        spec: text,
        version,
      };
    },
  ),

  route(
    { ...read, path: '/dags/{fileName}/dag-runs', summary: "A workflow's last 30 runs", response: runHistory },
    async ({ engine, param }) => {
      const { name } = findWorkflow(engine.host, param('fileName'));
      const dagRuns: RunDetails[] = [];
      for (const row of await engine.store.listRuns({ name, limit: 30 })) {
        dagRuns.push(await detailsView(engine, row, await readRun(engine, row)));
      }
      return { dagRuns, gridData: gridOf(dagRuns) };
    },
  ),

  route(
    {
      ...read,
      path: '/dags/{fileName}/dag-runs/{dagRunId}',
      summary: 'Read a run of a workflow',
      response: z.object({ dagRun: runDetails }),
    },
    async (call) => {
      const { name } = findWorkflow(call.engine.host, call.param('fileName'));
      const row = await rowOf(call, { ...addressOf(call), name });
      return { dagRun: await detailsView(call.engine, row, await stateAt(call.engine, row)) };
    },
  ),
];

type Item = Omit<DagListItem, 'latestDAGRun'>;

function itemView({ fileName, name, file, errors, suspended, nextRun }: ListedWorkflow): Item {
  const dag = dagSummaryView(name, file?.entry);
  return { fileName, dag, suspended, nextRun: timeText(nextRun) || undefined, errors: [...errors] };
}

async function withLatestRun(engine: Engine, item: Item): Promise<DagListItem> {
  const [latest] = await engine.store.listRuns({ name: item.dag.name, limit: 1 });
  return { ...item, latestDAGRun: latest ? await summaryView(engine, latest) : neverRunView(item.dag.name) };
}

/** Each step's status code in each run, in the order of the runs. */
function gridOf(runs: readonly RunDetails[]): RunHistory['gridData'] {
  const grid = new Map<string, number[]>();
  for (const [index, { nodes }] of runs.entries()) {
    for (const { nodeId, status } of nodes)
      grid.set(nodeId, (grid.get(nodeId) ?? runs.map(() => 0)).with(index, status));
  }
  return [...grid].map(([name, history]) => ({ name, history }));
}
