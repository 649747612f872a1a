import { type Worker, type WorkerRun, workerList } from '../../api/schemas/workers.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { type RunRow, runByKey } from '../../services/runs/read-runs.ts';
import { listStranded, listWorkers, type WorkerReport } from '../../services/runs/workers.ts';
import { timeText } from '../../values/time.ts';
import { READ, route } from '../route.ts';

export const workerRoutes = [
  route(
    'GET /workers',
    {
      summary: 'The workers that are up, and the runs that wait for one that is not',
      needs: READ,
      response: workerList,
    },
    async ({ engine }) => {
      const [workers, stranded] = await Promise.all([listWorkers(engine), listStranded(engine)]);
      return {
        shared: engine.cluster !== undefined,
        workers: await Promise.all(workers.map((report) => workerView(engine, report))),
        stranded: await Promise.all(
          stranded.map(async ({ row, why }) => ({
            ...(await runView(engine, row)),
            message: why,
            filesystem: row.placement?.filesystem,
          })),
        ),
      };
    },
  ),
];

async function workerView(engine: Engine, { member, runs }: WorkerReport): Promise<Worker> {
  const { worker, host, filesystem, labels, startedAt } = member;
  return {
    id: worker.id,
    host,
    filesystem,
    labels,
    startedAt: timeText(startedAt),
    maxActiveRuns: worker.maxActiveRuns,
    draining: worker.isDraining === true,
    runs: await Promise.all(runs.map((row) => runView(engine, row))),
  };
}

async function runView(engine: Engine, { name, id, parentKey, rootKey }: RunRow): Promise<WorkerRun> {
  const root = parentKey ? await runByKey(engine, rootKey) : undefined;
  return { name, dagRunId: id, root: root && { name: root.name, dagRunId: root.id } };
}
