import * as z from 'zod';
import { strings } from '../../api/schemas/common.ts';
import { isFinished } from '../../run/status.ts';
import { enqueueRun } from '../../runtime/create/enqueue.ts';
import { findWorkflow } from '../../runtime/definition/directory.ts';
import { projectOf } from '../../runtime/definition/find-file.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { removeRun } from '../../runtime/retention/remove.ts';
import { inBackground } from '../../services/runs/background.ts';
import { moveRun } from '../../services/runs/move.ts';
import { listRuns } from '../../services/runs/read-runs.ts';
import { requestFromRun, startRun } from '../../services/runs/start.ts';
import { dequeueRun, stopRun } from '../../services/runs/stop.ts';
import { checkChosenId } from '../../services/workflows/submit.ts';
import { messageOf, Refusal } from '../../values/failure.ts';
import { ApiError } from '../errors.ts';
import { bearerToken } from '../guards/caller.ts';
import { createRunOnce } from '../idempotency.ts';
import { type Call, RUN, route } from '../route.ts';
import { addressOf, RUN_PATH, rowOf, runRoutes } from '../run-route.ts';

const rescheduling = z.object({
  dagRunId: z.string().optional(),
  dagName: z.string().optional(),
  useCurrentDagFile: z.boolean().optional(),
});
const rescheduled = z.object({ dagRunId: z.string(), queued: z.boolean() });
const moving = z.object({
  from: z.string().optional().describe("A filesystem. By default, any that is down, or else the run's own."),
  to: z.string().optional().describe('A worker or a filesystem. By default, any that may take the run.'),
});

export const controlRoutes = [
  ...runRoutes('POST /stop', { summary: 'Stop a run that runs, waits or is queued', needs: RUN }, async (call) => {
    const stopping = await stopRun(call.engine, await rowOf(call), call.actor);
    if (!stopping.wasLive) throw new ApiError(400, 'not_running', 'DAG is not running');
    inBackground(call.engine, stopping);
  }),

  route(
    'POST /dags/{fileName}/stop-all',
    { summary: "Stop a workflow's running runs", needs: RUN, response: z.object({ errors: strings }) },
    async ({ engine, param, actor }) => {
      const { name, path } = findWorkflow(engine.host, param('fileName'));
      const project = projectOf(path, engine.host);
      const errors: string[] = [];
      for (const row of await listRuns(engine, { name, project, statuses: ['running'] })) {
        await stopRun(engine, row, actor).then(
          (stopping) => inBackground(engine, stopping),
          (error) => errors.push(`${row.id}: ${messageOf(error)}`),
        );
      }
      return { errors };
    },
  ),

  route(
    `POST ${RUN_PATH}/reschedule`,
    {
      summary: 'Make a new run with the same params',
      needs: RUN,
      body: rescheduling,
      response: rescheduled,
      isRepeatable: true,
    },
    reschedule,
  ),

  route(
    `POST ${RUN_PATH}/move`,
    {
      summary: 'Let a run go on without the machine that has its files',
      needs: RUN,
      body: moving,
      response: z.object({ left: strings.describe('The filesystems that it has left. Nothing was copied.') }),
    },
    async (call) => ({ left: await moveRun(call.engine, await rowOf(call), { ...call.body, actor: call.actor }) }),
  ),

  route(`POST ${RUN_PATH}/dequeue`, { summary: 'Take a run out of its queue', needs: RUN }, dequeue),

  route(`GET ${RUN_PATH}/dequeue`, { summary: 'The same, for scripts', needs: RUN }, async (call) => {
    // Any page can make a browser send a GET, and an image in an artifact would do so from this very origin.
    const isBrowser = !bearerToken(call.c) && call.c.req.header('User-Agent')?.startsWith('Mozilla/');
    if (isBrowser || call.c.req.method !== 'GET') throw new Refusal('forbidden', 'use POST to dequeue from a browser');
    await dequeue(call);
  }),

  route(`DELETE ${RUN_PATH}`, { summary: 'Delete a finished run', needs: RUN, status: 204 }, async (call) => {
    const row = await rowOf(call);
    if (row.parentKey) throw new Refusal('invalid', 'a child run is deleted with its root run');
    if (!isFinished(row.status) || !(await removeRun(call.engine, row))) {
      throw new Refusal('conflict', `dag-run ${row.id} is active and cannot be deleted; stop it first`);
    }
  }),
];

async function dequeue(call: Call): Promise<void> {
  const row = await rowOf(call, { name: call.param('name'), id: call.param('dagRunId') });
  inBackground(call.engine, await dequeueRun(call.engine, row, call.actor));
}

async function reschedule(call: Call<unknown, z.infer<typeof rescheduling>>): Promise<z.infer<typeof rescheduled>> {
  const { engine, body, actor } = call;
  const earlier = await requestFromRun(engine, addressOf(call));
  const { bundle } = earlier.loaded.definition;
  const name = body.dagName || bundle.name;
  const text = body.useCurrentDagFile ? undefined : bundle.files[bundle.entry];
  const isAsItWas = !body.useCurrentDagFile && !body.dagName;
  const loaded = isAsItWas ? earlier.loaded : pinDefinition(bundle.entry, engine.host, { name, text });
  checkChosenId(loaded, body.dagRunId);

  const { queuesEnabled, queueLimits } = engine.host.settings;
  const queued = queuesEnabled && queueLimits.has(loaded.workflow.queue ?? loaded.workflow.name);
  const run = await createRunOnce(call, loaded.name, async (id) => {
    const request = { ...earlier, loaded, trigger: 'manual', actor, id } as const;
    if (queued) return enqueueRun(engine, request);
    const started = await startRun(engine, request);
    inBackground(engine, started);
    return started;
  });
  return { dagRunId: run.id, queued };
}
