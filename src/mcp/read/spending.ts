import * as z from 'zod';
import { spendingView } from '../../api/views/spending.ts';
import { MOST_DAYS, readSpending } from '../../services/runs/spending.ts';
import { parseQuery, whole } from './query.ts';
import type { ReadResult, Target } from './target.ts';

const spendingQuery = z.object({ days: whole(1, MOST_DAYS).default(1) });

export const spending: Target = {
  optional: ['query'],
  async read(engine, { query }): Promise<ReadResult> {
    return { data: spendingView(await readSpending(engine, parseQuery(spendingQuery, query).days)) };
  },
};
