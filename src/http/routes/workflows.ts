import * as z from 'zod';
import { queryCount, queryToggle } from '../../api/schemas/common.ts';
import { type RunDetails, type RunHistory, runDetails, runHistory } from '../../api/schemas/runs.ts';
import { type DagListItem, dagList, dagPage } from '../../api/schemas/workflows.ts';
import { detailsView, neverRunView, summaryView } from '../../api/views/run.ts';
import { dagDetailsView, dagSummaryView } from '../../api/views/workflow.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { findWorkflow } from '../../runtime/definition/directory.ts';
import { latestRun, listRuns, readRun } from '../../services/runs/read-runs.ts';
import { findSuspended } from '../../services/schedules/suspension.ts';
import { findScheduleProblems } from '../../services/workflows/schedule-problem.ts';
import { type ListedWorkflow, listed, pageOfWorkflows } from '../../services/workflows/search.ts';
import { timeText } from '../../values/time.ts';
import { READ, route } from '../route.ts';
import { addressOf, detailsOf, rowOf } from '../run-route.ts';

const listQuery = z.object({
  page: queryCount.min(1).default(1),
  perPage: queryCount.min(1).max(1000).default(50),
  name: z.string().default('').describe('Part of the name, file name or description.'),
  labels: z.string().default('').describe('With commas between them; a workflow must have all.'),
  active: queryToggle.default(false).describe('Only those with a schedule that is not suspended.'),
  sort: z.enum(['name', 'nextRun']).default('name'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

export const workflowRoutes = [
  route(
    'GET /dags',
    { summary: 'List workflows', needs: READ, query: listQuery, response: dagList },
    async ({ engine, query }) => {
      const { workflows, errors, namesakes, pagination } = await pageOfWorkflows(engine, query);
      const problemOf = await findScheduleProblems(engine);
      const dags = await Promise.all(
        workflows.map(async (each) => withLatestRun(engine, itemView(each, await problemOf(each)))),
      );
      return { dags, errors: [...errors], namesakes: [...namesakes], pagination };
    },
  ),

  route(
    'GET /dags/{fileName}',
    { summary: 'Read a workflow', needs: READ, response: dagPage },
    async ({ engine, param }) => {
      const entry = listed(engine.host, findWorkflow(engine.host, param('fileName')), await findSuspended(engine));
      const { fileName, name, file, text = '', version } = entry;
      const { suspended, nextRun, errors } = itemView(entry);
      const problemOf = await findScheduleProblems(engine);
      const latest = await latestRun(engine, name);
      return {
        fileName,
        repository: entry.repository?.root,
        dag: file && { ...dagDetailsView(file.entry), name, nextRun },
        latestDAGRun: latest ? await detailsOf(engine, latest) : neverRunView(name),
        suspended,
        scheduleProblem: await problemOf(entry),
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
    'GET /dags/{fileName}/dag-runs',
    { summary: "A workflow's last 30 runs", needs: READ, response: runHistory },
    async ({ engine, param }) => {
      const { name } = findWorkflow(engine.host, param('fileName'));
      const dagRuns: RunDetails[] = [];
      for (const row of await listRuns(engine, { name, limit: 30 })) {
        dagRuns.push(await detailsView(engine, row, await readRun(engine, row)));
      }
      return { dagRuns, gridData: gridOf(dagRuns) };
    },
  ),

  route(
    'GET /dags/{fileName}/dag-runs/{dagRunId}',
    { summary: 'Read a run of a workflow', needs: READ, response: z.object({ dagRun: runDetails }) },
    async (call) => {
      const { name } = findWorkflow(call.engine.host, call.param('fileName'));
      return { dagRun: await detailsOf(call.engine, await rowOf(call, { ...addressOf(call), name })) };
    },
  ),
];

type Item = Omit<DagListItem, 'latestDAGRun'>;

function itemView(
  { fileName, name, repository, file, errors, suspended, nextRun }: ListedWorkflow,
  scheduleProblem?: string,
): Item {
  const dag = dagSummaryView(name, file?.entry);
  return {
    fileName,
    repository: repository?.root,
    dag,
    suspended,
    nextRun: timeText(nextRun) || undefined,
    scheduleProblem,
    errors: [...errors],
  };
}

async function withLatestRun(engine: Engine, item: Item): Promise<DagListItem> {
  const latest = await latestRun(engine, item.dag.name);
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
