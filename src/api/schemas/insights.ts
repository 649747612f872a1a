import * as z from 'zod';
import { count, time } from './common.ts';

const figure = z.number().nullable();

const waiting = z
  .object({ medianMs: figure, totalMs: figure, runs: count.describe('The runs that waited at all.') })
  .meta({ id: 'InsightWaiting' });

const figures = z.object({
  runs: count.describe('Finished root runs that called an agent or a model, or asked a person.'),
  outcomes: z.object({ accepted: count, rejected: count, dropped: count, failed: count, unreviewed: count }),
  acceptedAtOnce: z.object({
    rate: figure.describe('From 0 to 1.'),
    count,
    of: count.describe('The runs that a person judged.'),
  }),
  rounds: z.object({ mean: figure, runs: count.describe('The accepted runs that a person judged.') }),
  cost: z.object({
    usdPerAccepted: figure,
    usd: figure.describe('The sum over `runs`.'),
    accepted: count.describe('Those of `runs` that were accepted.'),
    runs: count.describe('Those of `of` whose whole cost is known.'),
    of: count.describe('All runs but the unreviewed.'),
    estimated: count.describe('Those of `runs` whose cost includes an estimate from a price list.'),
  }),
  waitingForAgents: waiting,
  waitingForPeople: waiting,
});

const group = figures.extend({ name: z.string().nullable() }).meta({ id: 'InsightGroup' });

export const insights = z
  .object({
    since: time,
    total: figures,
    byWorkflow: z.array(group),
    byAgent: z.array(group),
    byModel: z.array(group),
    interval: z.enum(['day', 'week']),
    overTime: z.array(figures.extend({ start: z.string().describe('A date in UTC.') })),
    unreadable: count.describe('The runs that are in no figure, because their journals are damaged.'),
  })
  .describe('A figure or a name that is not known is null.')
  .meta({ id: 'Insights' });
export type Insights = z.infer<typeof insights>;
