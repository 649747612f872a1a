import * as z from 'zod';
import { slotHistory } from '../../api/schemas/workflows.ts';
import { findWorkflow } from '../../runtime/definition/directory.ts';
import { slotHistoryOf } from '../../services/schedules/schedule.ts';
import { setSuspended } from '../../services/schedules/suspension.ts';
import { timeText } from '../../values/time.ts';
import { READ, RUN, route } from '../route.ts';

export const scheduleRoutes = [
  route(
    'POST /dags/{fileName}/suspend',
    { summary: "Turn a workflow's schedule off or on", needs: RUN, body: z.object({ suspend: z.boolean() }) },
    async ({ engine, param, body, actor }) => {
      await setSuspended(engine, findWorkflow(engine.host, param('fileName')), body.suspend, actor);
    },
  ),

  route(
    'GET /dags/{fileName}/slots',
    { summary: "What became of the latest slots of a workflow's schedule", needs: READ, response: slotHistory },
    async ({ engine, param }) => {
      const records = await slotHistoryOf(engine, findWorkflow(engine.host, param('fileName')).fileName);
      return { slots: records.map(({ at, runId, ...slot }) => ({ ...slot, at: timeText(at), dagRunId: runId })) };
    },
  ),
];
