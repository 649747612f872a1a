import * as z from 'zod';
import { inBackground } from '../../engine/background.ts';
import { pinDefinition } from '../../engine/definition/pin.ts';
import { enqueueRun } from '../../engine/requests/enqueue.ts';
import { moveRun } from '../../engine/requests/move.ts';
import { removeRun } from '../../engine/requests/remove.ts';
import { checkAtRest, retryRun } from '../../engine/requests/retry.ts';
import { likeRun, startRun } from '../../engine/requests/start.ts';
import { dequeueRun, stopRun } from '../../engine/requests/stop.ts';
import { findWorkflow } from '../../engine/workflows/directory.ts';
import { isFinished } from '../../run/status.ts';
import { messageOf, Refusal } from '../../values/failure.ts';
import { ApiError } from '../errors.ts';
import { bearerToken } from '../guards/caller.ts';
import { type Call, RUN, route } from '../route.ts';
import { addressOf, RUN_PATH, rowOf, runRoutes } from '../run-route.ts';
import { strings } from '../schemas/common.ts';
import { type RetryRequest, retryRequest } from '../schemas/requests.ts';

const change = { method: 'post', needs: RUN } as const;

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
  ...runRoutes({ ...change, path: '/stop', summary: 'Stop a run that runs, waits or is queued' }, async (call) => {
    const stopping = await stopRun(call.engine, await rowOf(call), call.actor);
    if (!stopping.wasLive) throw new ApiError(400, 'not_running', 'DAG is not running');
    inBackground(call.engine, stopping);
  }),

  route(
    {
      ...change,
      path: '/dags/{fileName}/stop-all',
      summary: "Stop a workflow's running runs",
      response: z.object({ errors: strings }),
    },
    async ({ engine, param, actor }) => {
      const { name } = findWorkflow(engine.host, param('fileName'));
      const errors: string[] = [];
      for (const row of await engine.store.listRuns({ name, statuses: ['running'] })) {
        await stopRun(engine, row, actor).then(
          (stopping) => inBackground(engine, stopping),
          (error) => errors.push(`${row.id}: ${messageOf(error)}`),
        );
      }
      return { errors };
    },
  ),

  route({ ...change, path: `${RUN_PATH}/retry`, summary: 'Give a run another attempt', body: retryRequest }, retry),

  route(
    {
      ...change,
      path: `${RUN_PATH}/reschedule`,
      summary: 'Make a new run with the same params',
      body: rescheduling,
      response: rescheduled,
    },
    reschedule,
  ),

  route(
    {
      ...change,
      path: `${RUN_PATH}/move`,
      summary: 'Let a run go on without the machine that has its files',
      body: moving,
      response: z.object({ left: strings.describe('The filesystems that it has left. Nothing was copied.') }),
    },
    async (call) => ({ left: await moveRun(call.engine, await rowOf(call), { ...call.body, actor: call.actor }) }),
  ),

  route({ ...change, path: `${RUN_PATH}/dequeue`, summary: 'Take a run out of its queue' }, dequeue),

  route({ ...change, method: 'get', path: `${RUN_PATH}/dequeue`, summary: 'The same, for scripts' }, async (call) => {
    // Any page can make a browser send a GET, and an image in an artifact would do so from this very origin.
    const isBrowser = !bearerToken(call.c) && call.c.req.header('User-Agent')?.startsWith('Mozilla/');
    if (isBrowser || call.c.req.method !== 'GET') throw new Refusal('forbidden', 'use POST to dequeue from a browser');
    await dequeue(call);
  }),

  route(
    { ...change, method: 'delete', path: RUN_PATH, summary: 'Delete a finished run', status: 204 },
    async (call) => {
      const row = await rowOf(call);
      if (row.parentKey) throw new Refusal('invalid', 'a child run is deleted with its root run');
      if (!isFinished(row.status) || !(await removeRun(call.engine, row))) {
        throw new Refusal('conflict', `dag-run ${row.id} is active and cannot be deleted; stop it first`);
      }
    },
  ),
];

async function dequeue(call: Call): Promise<void> {
  const row = await rowOf(call, { name: call.param('name'), id: call.param('dagRunId') });
  inBackground(call.engine, await dequeueRun(call.engine, row, call.actor));
}

async function retry(call: Call<unknown, RetryRequest>): Promise<void> {
  const { engine, body, actor } = call;
  const named = call.param('dagRunId');
  const step = body.stepName || undefined;
  const root = await rowOf(call, { name: call.param('name'), id: named === 'latest' ? undefined : named });
  if (body.dagRunId && body.dagRunId !== root.id && body.dagRunId !== named) {
    throw new Refusal('invalid', 'dagRunId in the request body must match the path');
  }
  const option = (['includeDownstream', 'bypassPreconditions', 'subDAGRunId'] as const).find(
    (name) => body[name] && !(name === 'subDAGRunId' && body.budget),
  );
  if (option && !step) throw new Refusal('invalid', `${option} requires stepName`);
  checkAtRest(root);
  const row = body.subDAGRunId ? await rowOf(call, { ...root, childId: body.subDAGRunId }) : root;
  const { includeDownstream: downstream, bypassPreconditions, budget } = body;
  const retried = await retryRun(engine, row, { step, downstream, bypassPreconditions, budget, actor });
  if (retried !== 'queued') inBackground(engine, retried);
}

async function reschedule(call: Call<unknown, z.infer<typeof rescheduling>>): Promise<z.infer<typeof rescheduled>> {
  const { engine, body, actor } = call;
  const earlier = await likeRun(engine, addressOf(call));
  const { bundle } = earlier.located.definition;
  const name = body.dagName || bundle.name;
  const text = body.useCurrentDagFile ? undefined : bundle.files[bundle.entry];
  const isAsItWas = !body.useCurrentDagFile && !body.dagName;
  const located = isAsItWas ? earlier.located : pinDefinition(bundle.entry, engine.host, { name, text });
  const request = { ...earlier, located, trigger: 'manual', actor, id: body.dagRunId || undefined } as const;

  const { queuesEnabled, queueLimits } = engine.host.settings;
  if (queuesEnabled && queueLimits.has(located.workflow.queue ?? located.workflow.name)) {
    return { dagRunId: (await enqueueRun(engine, request)).id, queued: true };
  }
  const run = await startRun(engine, request);
  inBackground(engine, run);
  return { dagRunId: run.id, queued: false };
}
