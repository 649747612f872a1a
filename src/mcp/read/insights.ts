import * as z from 'zod';
import { DEFAULT_DAYS } from '../../run/insights/report.ts';
import { readInsights } from '../../services/runs/insights.ts';
import { MOST_DAYS } from '../../services/runs/spending.ts';
import { parseQuery, whole } from './query.ts';
import type { ReadResult, Target } from './target.ts';

const insightsQuery = z.object({ days: whole(1, MOST_DAYS).default(DEFAULT_DAYS) });

export const insights: Target = {
  optional: ['query'],
  async read(engine, { query }): Promise<ReadResult> {
    return { data: { ...(await readInsights(engine, parseQuery(insightsQuery, query).days)) } };
  },
};
