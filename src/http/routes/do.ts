import { doEach, doOptions, doPlan, doStart, itemRuns } from '../../api/schemas/do.ts';
import { started } from '../../api/schemas/requests.ts';
import { doPlanView } from '../../api/views/do.ts';
import { RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { queueBacklog, readBacklog } from '../../services/do/backlog.ts';
import { planDo } from '../../services/do/plan.ts';
import { doRequest, runIdFor } from '../../services/do/request.ts';
import { inBackground } from '../../services/runs/background.ts';
import { startRun } from '../../services/runs/start.ts';
import { createRunOnce } from '../idempotency.ts';
import { route } from '../route.ts';

// The caller names a directory and commands, which is as powerful as sending a workflow's text.
const needs = RUN_ANY_TEXT;

export const doRoutes = [
  route(
    'POST /do',
    {
      summary: 'Give a task to a coding agent',
      needs,
      body: doStart,
      response: doPlan.extend(started.shape),
      isRepeatable: true,
    },
    async (call) => {
      const { engine, actor } = call;
      const { repository, task, dagRunId: _, ...options } = call.body;
      const plan = await planDo(engine.host, repository, options);
      const start = async (id?: string): Promise<{ name: string; id: string }> => {
        const run = await startRun(engine, doRequest(plan, { task, actor, id }));
        inBackground(engine, run);
        return run;
      };
      const { name, id } = await createRunOnce(call, plan.loaded.name, start, (key) => runIdFor(task, key));
      return { name, dagRunId: id, ...doPlanView(plan) };
    },
  ),

  route(
    'POST /do/each',
    { summary: 'Queue a run for each task file or issue', needs, body: doEach, response: itemRuns },
    async ({ engine, actor, body: { repository, each, issues, task, parallel, ...options } }) => {
      const plan = await planDo(engine.host, repository, options);
      const items = await readBacklog(engine.host, plan, { each, issues, task });
      return { runs: await queueBacklog(engine, plan, items, { actor, parallel }) };
    },
  ),

  route(
    'POST /do/plan',
    { summary: 'Show what POST /do would run', needs, body: doOptions, response: doPlan },
    async ({ engine, body: { repository, ...options } }) => doPlanView(await planDo(engine.host, repository, options)),
  ),
];
