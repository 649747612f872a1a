import * as z from 'zod';
import { type CockpitColumn, cockpit, type ReviewItem } from '../../api/schemas/cockpit.ts';
import { queryCount } from '../../api/schemas/common.ts';
import { insights } from '../../api/schemas/insights.ts';
import { queues } from '../../api/schemas/runs.ts';
import { spending } from '../../api/schemas/usage.ts';
import { openTaskView, summaryView, summaryViews } from '../../api/views/run.ts';
import { spendingView } from '../../api/views/spending.ts';
import { DEFAULT_DAYS } from '../../run/insights/report.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { listQueues } from '../../services/queues/read-queues.ts';
import { readBoard } from '../../services/runs/board.ts';
import type { InboxEntry } from '../../services/runs/inbox.ts';
import { readInsights } from '../../services/runs/insights.ts';
import type { RunRow } from '../../services/runs/read-runs.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import { MOST_DAYS, readSpending } from '../../services/runs/spending.ts';
import { timeText } from '../../values/time.ts';
import { READ, route } from '../route.ts';

export const cockpitRoutes = [
  route(
    'GET /cockpit',
    {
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
        lostLogins: await summaryViews(engine, board.lostLogins),
        done: await column(board.done),
        failed: await column(board.failed),
        schedulerRunning: await isSchedulerUp(engine),
        now: timeText(Date.now()),
      };
    },
  ),

  route(
    'GET /spending',
    {
      summary: 'What models and coding agents have cost, deleted runs included',
      needs: READ,
      query: z.object({
        days: queryCount.min(1).max(MOST_DAYS).default(1).describe('Periods of 24 hours, up to now.'),
      }),
      response: spending,
    },
    async ({ engine, query: { days } }) => spendingView(await readSpending(engine, days)),
  ),

  route(
    'GET /insights',
    {
      summary: 'How often work is accepted at once, its rounds, its cost and the time waited, deleted runs included',
      needs: READ,
      query: z.object({
        days: queryCount.min(1).max(MOST_DAYS).default(DEFAULT_DAYS).describe('Days in UTC, today included.'),
      }),
      response: insights,
    },
    ({ engine, query: { days } }) => readInsights(engine, days),
  ),

  route(
    'GET /queues',
    { summary: 'Declared queues, and those in use', needs: READ, response: queues },
    async ({ engine }) => {
      const views = await Promise.all(
        (await listQueues(engine)).map(async ({ name, isDeclared, limit, running, queuedCount }) => ({
          name,
          type: isDeclared ? ('global' as const) : ('dag-based' as const),
          maxConcurrency: Number.isFinite(limit) ? limit : undefined,
          runningCount: running.length,
          queuedCount,
          running: await summaryViews(engine, running),
        })),
      );
      const totalRunning = views.reduce((sum, { runningCount }) => sum + runningCount, 0);
      const totalQueued = views.reduce((sum, { queuedCount }) => sum + queuedCount, 0);
      const totalCapacity = views.reduce((sum, { maxConcurrency = 0 }) => sum + maxConcurrency, 0);
      const utilizationPercentage = totalCapacity && (100 * totalRunning) / totalCapacity;
      const totals = { totalQueues: views.length, totalRunning, totalQueued };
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
