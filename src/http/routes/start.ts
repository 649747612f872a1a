import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { RUN_ANY_TEXT } from '../../engine/access/needs.ts';
import { inBackground } from '../../engine/background.ts';
import type { Located } from '../../engine/definition/definition.ts';
import { followRun } from '../../engine/placement/follow.ts';
import type { Underway } from '../../engine/requests/start.ts';
import { pinStored, pinText, type Submission, submitToQueue, submitToStart } from '../../engine/requests/submit.ts';
import { type Call, RUN, route } from '../route.ts';
import { rowOf, stateAt } from '../run-route.ts';
import { type RunFields, runFields, type Started, started } from '../schemas/requests.ts';
import { runDetails } from '../schemas/runs.ts';
import { detailsView } from '../views/run.ts';

const ofFile = runFields.extend({ dagName: z.string().optional() });
const ofText = runFields.extend({ spec: z.string(), name: z.string().optional() });
const queued = { queue: z.string().optional() };
const fromFile = { method: 'post', needs: RUN, response: started } as const;
const fromText = { method: 'post', needs: RUN_ANY_TEXT, response: started } as const;

export const startRoutes = [
  route({ ...fromFile, path: '/dags/{fileName}/start', summary: 'Start a run', body: ofFile }, async (call) =>
    startedView(await start(call, pinFile(call))),
  ),

  route(
    { ...fromFile, path: '/dags/{fileName}/enqueue', summary: 'Queue a run', body: ofFile.extend(queued) },
    (call) => enqueue(call, pinFile(call)),
  ),

  route({ ...fromText, path: '/dag-runs', summary: 'Start a run of a text', body: ofText }, async (call) =>
    startedView(await start(call, pinBody(call))),
  ),

  route(
    { ...fromText, path: '/dag-runs/enqueue', summary: 'Queue a run of a text', body: ofText.extend(queued) },
    (call) => enqueue(call, pinBody(call)),
  ),

  route(
    {
      ...fromFile,
      path: '/dags/{fileName}/start-sync',
      summary: 'Start a run, and answer when it has ended or waits for a person',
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
      const row = await rowOf(call, { name, id });
      return { dagRun: await detailsView(call.engine, row, await stateAt(call.engine, row)) };
    },
  ),
];

function pinFile({ engine, param, body }: Call<unknown, z.infer<typeof ofFile>>): Located {
  return pinStored(engine.host, param('fileName'), body.dagName || undefined);
}

function pinBody({ engine, body }: Call<unknown, z.infer<typeof ofText>>): Located {
  return pinText(engine.host, body.spec, body.name || undefined);
}

async function start(call: Call<unknown, RunFields>, located: Located): Promise<Underway> {
  const run = await submitToStart(call.engine, submissionOf(call, located));
  inBackground(call.engine, run);
  return run;
}

async function enqueue(call: Call<unknown, RunFields>, located: Located): Promise<Started> {
  return startedView(await submitToQueue(call.engine, submissionOf(call, located)));
}

function submissionOf({ body, actor }: Call<unknown, RunFields>, located: Located): Submission {
  return { ...body, labels: body.labels ?? body.tags, located, actor };
}

function startedView({ name, id }: { name: string; id: string }): Started {
  return { dagRunId: id, name };
}
