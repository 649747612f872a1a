import { started } from '../../api/schemas/requests.ts';
import { forkRequest, openedWorkspace } from '../../api/schemas/workspace.ts';
import { forkRun } from '../../services/runs/fork.ts';
import { openWorkspace } from '../../services/runs/open-workspace.ts';
import { createRunOnce } from '../idempotency.ts';
import { RUN, route } from '../route.ts';
import { RUN_PATH, rowOf } from '../run-route.ts';

export const workspaceRoutes = [
  route(
    `POST ${RUN_PATH}/fork`,
    {
      summary: 'Make a run that waits at a round of this one',
      needs: RUN,
      body: forkRequest,
      response: started,
      isRepeatable: true,
    },
    async (call) => {
      const { engine, actor, body } = call;
      const run = await rowOf(call);
      const request = { run, round: body.round, step: body.stepName, actor };
      const { name, id } = await createRunOnce(call, run.name, (id) => forkRun(engine, { ...request, id }));
      return { name, dagRunId: id };
    },
  ),

  // Making the directory again runs the workflow's `setup`, so this is no read.
  route(
    `POST ${RUN_PATH}/open`,
    {
      summary: "Give the path of the run's workspace, making it again if need be",
      needs: RUN,
      response: openedWorkspace,
    },
    async (call) => {
      const { path, notices } = await openWorkspace(call.engine, await rowOf(call), new AbortController().signal);
      return { path, notices: [...notices] };
    },
  ),
];
