import * as z from 'zod';
import type { Engine } from '../../engine/engine.ts';
import { fleet, sharedLimit } from '../../engine/placement/fleet.ts';
import { readBoard } from '../../engine/requests/board.ts';
import type { InboxEntry } from '../../engine/requests/inbox.ts';
import { isSchedulerUp } from '../../engine/requests/resume.ts';
import type { RunRow } from '../../store/store.ts';
import { timeText } from '../../values/time-text.ts';
import { READ, route } from '../route.ts';
import { type CockpitColumn, cockpit, type ReviewItem } from '../schemas/cockpit.ts';
import { queryCount } from '../schemas/common.ts';
import { queues } from '../schemas/runs.ts';
import { openTaskView, summaryView, summaryViews } from '../views/run.ts';

export const cockpitRoutes = [
  route(
    {
      method: 'get',
      path: '/cockpit',
      summary: 'What is queued, running, waiting for review, done and failed',
      needs: READ,
      query: z.object({ limit: queryCount.min(1).max(500).default(20).describe('For each column but Review.') }),
      response: cockpit,
    },
    async ({ engine, query: { limit } }) => {
      const board = await readBoard(engine, limit + 1);
      const column = async (rows: readonly RunRow[]): Promise<CockpitColumn> => ({
        runs: await summaryViews(engine, rows.slice(0, limit)),
        hasMore: rows.length > limit,
      });
      return {
        queued: await column(board.queued),
        running: await column(board.running),
        review: await Promise.all(board.review.map((entry) => reviewView(engine, entry))),
        done: await column(board.done),
        failed: await column(board.failed),
        schedulerRunning: await isSchedulerUp(engine),
        now: timeText(Date.now()),
      };
    },
  ),

  route(
    { method: 'get', path: '/queues', summary: 'Declared queues, and those in use', needs: READ, response: queues },
    async ({ engine }) => {
      const declared = engine.host.settings.queueLimits;
      const machines = await fleet(engine);
      const rows = await engine.store.listRuns({ statuses: ['running', 'queued'] });
      const names = [...new Set([...declared.keys(), ...rows.map(({ queue }) => queue)])].sort();
      const views = await Promise.all(
        names.map(async (name) => {
          const members = rows.filter(({ queue }) => queue === name);
          const running = members.filter(({ status }) => status === 'running');
          const limit = sharedLimit(engine, machines, name);
          return {
            name,
            type: declared.has(name) ? ('global' as const) : ('dag-based' as const),
            maxConcurrency: Number.isFinite(limit) ? limit : undefined,
            runningCount: running.length,
            queuedCount: members.length - running.length,
            running: await summaryViews(engine, running),
          };
        }),
      );
      const totalRunning = rows.filter(({ status }) => status === 'running').length;
      const totalCapacity = views.reduce((sum, { maxConcurrency = 0 }) => sum + maxConcurrency, 0);
      const utilizationPercentage = totalCapacity && (100 * totalRunning) / totalCapacity;
      const totals = { totalQueues: views.length, totalRunning, totalQueued: rows.length - totalRunning };
      return { queues: views, summary: { ...totals, totalCapacity, utilizationPercentage } };
    },
  ),
];

async function reviewView(engine: Engine, { task, run, root }: InboxEntry): Promise<ReviewItem> {
  const child = run.key === root.key ? undefined : run;
  return {
    run: await summaryView(engine, root),
    subDAGRunId: child?.id,
    subDAGName: child?.name,
    task: openTaskView(task),
  };
}
