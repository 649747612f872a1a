import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Located } from '../../engine/definition/definition.ts';
import { pinDefinition } from '../../engine/definition/pin.ts';
import { enqueueRun } from '../../engine/requests/enqueue.ts';
import type { RunRequest } from '../../engine/requests/new-run.ts';
import { unlessLive } from '../../engine/requests/singleton.ts';
import { startRun, type Underway } from '../../engine/requests/start.ts';
import { findWorkflow } from '../../engine/workflows/directory.ts';
import { pathFor } from '../../engine/workflows/edit.ts';
import { Refusal } from '../../values/failure.ts';
import { paramsFromText } from '../../workflow/params/supplied.ts';
import { inBackground } from '../background.ts';
import { type Call, type Need, RUN, route } from '../route.ts';
import { rowOf, stateAt } from '../run-route.ts';
import { type RunFields, runFields, type Started, started } from '../schemas/requests.ts';
import { runDetails } from '../schemas/runs.ts';
import { detailsView } from '../views/run.ts';

/** To run a text of one's own is to write a workflow. */
const RUN_ANY_TEXT: Need = { role: 'developer', permissions: ['run', 'write'] };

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
    startedView(await start(call, pinText(call))),
  ),

  route(
    { ...fromText, path: '/dag-runs/enqueue', summary: 'Queue a run of a text', body: ofText.extend(queued) },
    (call) => enqueue(call, pinText(call)),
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
      const { name, id, rested } = await start(call, pinFile(call));
      const patience = new AbortController();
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

function pinFile({ engine: { host }, param, body }: Call<unknown, z.infer<typeof ofFile>>): Located {
  return pinDefinition(findWorkflow(host, param('fileName')).path, host, { name: body.dagName || undefined });
}

function pinText({ engine: { host }, body }: Call<unknown, z.infer<typeof ofText>>): Located {
  const name = body.name || undefined;
  return pinDefinition(pathFor(host, name ?? 'inline'), host, { name, text: body.spec });
}

async function start(call: Call<unknown, RunFields>, located: Located): Promise<Underway> {
  const begin = (): Promise<Underway> => startRun(call.engine, requestOf(call, located));
  const run = await (call.body.singleton
    ? unlessLive(call.engine, located.workflow.name, ['running'], begin)
    : begin());
  inBackground(call.engine, run);
  return run;
}

function enqueue(call: Call<unknown, RunFields & { queue?: string }>, located: Located): Promise<Started> {
  const { engine, body } = call;
  const add = async (): Promise<Started> =>
    startedView(await enqueueRun(engine, { ...requestOf(call, located), queue: body.queue }));
  return body.singleton ? unlessLive(engine, located.workflow.name, ['running', 'queued'], add) : add();
}

function requestOf({ body, actor }: Call<unknown, RunFields>, located: Located): RunRequest {
  const labels = (body.labels ?? body.tags ?? []).map((label) => label.trim().toLowerCase());
  const odd = labels.find((label) => !/^[a-z0-9][\w.-]*(=[^\p{C},]*)?$/u.test(label));
  if (odd !== undefined) throw new Refusal('invalid', `invalid label ${JSON.stringify(odd)}: write key or key=value`);
  const params = paramsFromText(body.params ?? '');
  return { located, trigger: 'manual', actor, id: body.dagRunId || undefined, params, labels };
}

function startedView({ name, id }: { name: string; id: string }): Started {
  return { dagRunId: id, name };
}
