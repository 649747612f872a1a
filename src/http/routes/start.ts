import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type RunFields, runFields, type Started, started } from '../../api/schemas/requests.ts';
import { runDetails } from '../../api/schemas/runs.ts';
import { followRun } from '../../cluster/placement/follow.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { inBackground } from '../../services/runs/background.ts';
import { enqueueAfter } from '../../services/runs/enqueue-after.ts';
import type { RunRow } from '../../services/runs/read-runs.ts';
import { type StartedRun, startRun } from '../../services/runs/start.ts';
import { pinStored, pinText, requestOf } from '../../services/workflows/submit.ts';
import { createRunOnce } from '../idempotency.ts';
import { type Call, RUN, route } from '../route.ts';
import { detailsOf, rowOf } from '../run-route.ts';

const ofFile = runFields.extend({ dagName: z.string().optional() });
const ofText = runFields.extend({ spec: z.string(), name: z.string().optional() });
const queued = {
  queue: z.string().optional(),
  title: z.string().optional().describe("The run's title in lists."),
  after: z.string().optional().describe('A run, as name:id, that must succeed before this one starts.'),
};
const fromFile = { needs: RUN, response: started, isRepeatable: true };
const fromText = { ...fromFile, needs: RUN_ANY_TEXT };

export const startRoutes = [
  route('POST /dags/{fileName}/start', { summary: 'Start a run', ...fromFile, body: ofFile }, async (call) =>
    startedView(await start(call, pinFile(call))),
  ),

  route('POST /dags/{fileName}/enqueue', { summary: 'Queue a run', ...fromFile, body: ofFile.extend(queued) }, (call) =>
    enqueue(call, pinFile(call)),
  ),

  route('POST /dag-runs', { summary: 'Start a run of a text', ...fromText, body: ofText }, async (call) =>
    startedView(await start(call, pinBody(call))),
  ),

  route(
    'POST /dag-runs/enqueue',
    { summary: 'Queue a run of a text', ...fromText, body: ofText.extend(queued) },
    (call) => enqueue(call, pinBody(call)),
  ),

  route(
    'POST /dags/{fileName}/start-sync',
    {
      summary: 'Start a run, and answer when it has ended or waits for a person',
      ...fromFile,
      body: ofFile.extend({ timeout: z.number().int().min(1).max(86_400).describe('In seconds.') }),
      response: z.object({ dagRun: runDetails }),
    },
    async (call) => {
      const { key, name, id, rested: here } = await start(call, pinFile(call));
      const patience = new AbortController();
      const rested = here ?? followRun(call.engine, key, { isOver: (): boolean => patience.signal.aborted });
      const timeout = sleep(call.body.timeout * 1000, 'late', { signal: patience.signal });
      if ((await Promise.race([rested, timeout]).finally(() => patience.abort())) === 'late') {
        const message = `timeout waiting for DAG ${name} after ${call.body.timeout} seconds; the run continues`;
        return call.c.json({ code: 'timeout', message, dagRunId: id }, 408);
      }
      return { dagRun: await detailsOf(call.engine, await rowOf(call, { name, id })) };
    },
  ),
];

function pinFile({ engine, param, body }: Call<unknown, z.infer<typeof ofFile>>): LoadedWorkflow {
  return pinStored(engine.host, param('fileName'), body.dagName || undefined);
}

function pinBody({ engine, body }: Call<unknown, z.infer<typeof ofText>>): LoadedWorkflow {
  return pinText(engine.host, body.spec, body.name || undefined);
}

function start(call: Call<unknown, RunFields>, loaded: LoadedWorkflow): Promise<StartedRun> {
  return createRunOnce(call, loaded.name, async (id) => {
    const run = await startRun(call.engine, submitted(call, loaded, id));
    inBackground(call.engine, run);
    return run;
  });
}

async function enqueue(call: Call<unknown, RunFields & { after?: string }>, loaded: LoadedWorkflow): Promise<Started> {
  const create = (id?: string): Promise<RunRow> =>
    enqueueAfter(call.engine, submitted(call, loaded, id), call.body.after);
  return startedView(await createRunOnce(call, loaded.name, create));
}

function submitted({ body, actor }: Call<unknown, RunFields>, loaded: LoadedWorkflow, impliedId?: string): RunRequest {
  return requestOf({ ...body, impliedId, labels: body.labels ?? body.tags, loaded, actor });
}

function startedView({ name, id }: { name: string; id: string }): Started {
  return { dagRunId: id, name };
}
