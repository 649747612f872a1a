import type { Engine } from '../../engine/engine.ts';
import { listStranded, listWorkers, type WorkerReport } from '../../engine/requests/workers.ts';
import type { RunRow } from '../../store/store.ts';
import { timeText } from '../../values/time-text.ts';
import { READ, route } from '../route.ts';
import { type Worker, type WorkerRun, workerList } from '../schemas/workers.ts';

export const workerRoutes = [
  route(
    {
      method: 'get',
      path: '/workers',
      summary: 'The workers that are up, and the runs that wait for one that is not',
      needs: READ,
      response: workerList,
    },
    async ({ engine }) => {
      const [workers, stranded] = await Promise.all([listWorkers(engine), listStranded(engine)]);
      return {
        shared: engine.site !== undefined,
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

async function runView({ store }: Engine, { name, id, parentKey, rootKey }: RunRow): Promise<WorkerRun> {
  const root = parentKey ? await store.run(rootKey) : undefined;
  return { name, dagRunId: id, root: root && { name: root.name, dagRunId: root.id } };
}
