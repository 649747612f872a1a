import * as z from 'zod';
import type { JournalEvent, RunChanged } from '../../api/schemas/cockpit.ts';
import { queryCount } from '../../api/schemas/common.ts';
import type { RunEvent } from '../../run/events.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { readBoard } from '../../services/runs/board.ts';
import { isInterrupted, type RunRow, readEvents, runByKey } from '../../services/runs/read-runs.ts';
import { eventStream, type ServerEvent } from '../event-stream.ts';
import { READ, route } from '../route.ts';
import { rowOf, runRoutes } from '../run-route.ts';

const WATCHED_PER_COLUMN = 100;

const stream = { needs: READ, produces: 'text/event-stream' };

export const eventRoutes = [
  route(
    'GET /events',
    { summary: 'A `ready` event, then a `run` event when a run changes', ...stream },
    async (call) => {
      let known: Map<string, RunChanged> | undefined;
      return eventStream(call, async function* (): AsyncGenerator<ServerEvent, boolean> {
        const now = await watchedRuns(call.engine);
        if (known) for await (const data of differences(call.engine, known, now)) yield { event: 'run', data };
        else yield { event: 'ready', data: {} };
        known = now;
        return false;
      });
    },
  ),

  ...runRoutes(
    'GET /events',
    {
      summary: "The run's journal as `journal` events, each with its sequence number as its id",
      ...stream,
      query: z.object({ after: queryCount.default(0).describe('A `Last-Event-ID` header wins over it.') }),
    },
    async (call) => {
      const { engine } = call;
      const { key } = await rowOf(call);
      let seq = queryCount.safeParse(call.c.req.header('Last-Event-ID')).data ?? call.query.after;
      let told = '';
      return eventStream(call, async function* (): AsyncGenerator<ServerEvent, boolean> {
        const row = await runByKey(engine, key);
        while (row && seq < row.seq) {
          const events = await readEvents(engine, row, seq);
          if (events.length === 0) return true;
          for (const event of events) yield { event: 'journal', id: ++seq, data: journalView(event, seq) };
        }
        const data = row && changeView(row);
        if (data && JSON.stringify(data) !== told) yield { event: 'run', data };
        told = JSON.stringify(data);
        return !row;
      });
    },
  ),
];

/** Another process's commit does not say which runs it changed, so the runs that a page could show are compared. */
async function watchedRuns(engine: Engine): Promise<Map<string, RunChanged>> {
  const { queued, running, review, done, failed } = await readBoard(engine, WATCHED_PER_COLUMN);
  const rows = [...queued, ...running, ...review.flatMap(({ run, root }) => [run, root]), ...done, ...failed];
  return new Map(rows.map((row) => [row.key, changeView(row)]));
}

async function* differences(
  engine: Engine,
  before: ReadonlyMap<string, RunChanged>,
  now: ReadonlyMap<string, RunChanged>,
): AsyncGenerator<RunChanged> {
  const differs = (key: string, run: RunChanged): boolean => JSON.stringify(run) !== JSON.stringify(before.get(key));
  for (const [key, run] of now) if (differs(key, run)) yield run;
  for (const [key, run] of before) {
    if (now.has(key)) continue;
    const row = await runByKey(engine, key);
    if (!row) yield { ...run, statusLabel: undefined };
    else if (differs(key, changeView(row))) yield changeView(row);
  }
}

function changeView(row: RunRow): RunChanged {
  return { name: row.name, dagRunId: row.id, seq: row.seq, statusLabel: row.status, interrupted: isInterrupted(row) };
}

/** Secrets are stored masked. The variables that a child run was handed may hold tokens that nobody declared. */
function journalView(event: RunEvent, seq: number): JournalEvent {
  return { ...event, seq, ...(event.type === 'run.created' && { origin: { ...event.origin, variables: undefined } }) };
}
