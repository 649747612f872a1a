import * as z from 'zod';
import { setSuspended } from '../../engine/requests/suspend.ts';
import { findWorkflow } from '../../engine/workflows/directory.ts';
import { timeText } from '../../values/time-text.ts';
import { READ, RUN, route } from '../route.ts';
import { slotHistory } from '../schemas/workflows.ts';

export const scheduleRoutes = [
  route(
    {
      method: 'post',
      path: '/dags/{fileName}/suspend',
      summary: "Turn a workflow's schedule off or on",
      needs: RUN,
      body: z.object({ suspend: z.boolean() }),
    },
    async ({ engine, param, body, actor }) => {
      await setSuspended(engine, findWorkflow(engine.host, param('fileName')), body.suspend, actor);
    },
  ),

  route(
    {
      method: 'get',
      path: '/dags/{fileName}/slots',
      summary: "What became of the latest slots of a workflow's schedule",
      needs: READ,
      response: slotHistory,
    },
    async ({ engine, param }) => {
      const records = await engine.store.schedules.slots(findWorkflow(engine.host, param('fileName')).fileName);
      return { slots: records.map(({ at, runId, ...slot }) => ({ ...slot, at: timeText(at), dagRunId: runId })) };
    },
  ),
];
