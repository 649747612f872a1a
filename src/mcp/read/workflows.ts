import * as z from 'zod';
import { dagSummaryView } from '../../api/views/workflow.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { latestRun } from '../../services/runs/read-runs.ts';
import { findSuspended } from '../../services/schedules/suspension.ts';
import { type ListedWorkflow, listed, pageOfWorkflows, searchTexts } from '../../services/workflows/search.ts';
import { Refusal } from '../../values/failure.ts';
import { workflowNamed } from '../find.ts';
import type { Fields } from '../tool.ts';
import { uriOf } from '../uris.ts';
import { parseQuery, whole } from './query.ts';
import { rowView, timeOf, unlessEmpty } from './run-view.ts';
import type { ReadResult, Target } from './target.ts';

const MAX_MATCHES = 5;
const LONGEST_MATCH = 300;

const listQuery = z.object({
  page: whole(1).default(1),
  perPage: whole(1, 200).default(50),
  name: z.string().optional(),
  labels: z.string().optional(),
  sort: z.enum(['name', 'nextRun']).optional(),
  order: z.enum(['asc', 'desc']).optional(),
  active: z.stringbool().optional(),
});

export const dags: Target = {
  optional: ['query'],
  async read(engine, { query }): Promise<ReadResult> {
    const { workflows, errors, pagination } = await pageOfWorkflows(engine, parseQuery(listQuery, query));
    const items: Fields[] = [];
    for (const each of workflows) items.push({ ...(await workflowView(engine, each)), uri: specUri(each.fileName) });
    return { data: { items, pagination, errors: unlessEmpty(errors) } };
  },
};

export const dag: Target = {
  required: ['name'],
  async read(engine, { name = '' }): Promise<ReadResult> {
    const { host } = engine;
    const entry = listed(host, workflowNamed(host, name), await findSuspended(engine));
    const { params, queue } = dagSummaryView(name, entry.file?.entry);
    const steps = entry.file?.entry.steps.map(({ name, id, description }) => ({ name, id, description }));
    const view = await workflowView(engine, entry);
    return { data: { ...view, specUri: specUri(entry.fileName), steps, params: unlessEmpty(params), queue } };
  },
};

export const dagSpec: Target = {
  required: ['name'],
  isSingle: true,
  async read({ host }, { name = '' }): Promise<ReadResult> {
    const { text, errors } = workflowNamed(host, name);
    if (text === undefined) throw new Refusal('conflict', errors.join('\n'));
    return { data: { name, mimeType: 'application/yaml', spec: text, errors }, text };
  },
};

export const dagSearch: Target = {
  required: ['search'],
  optional: ['workspace', 'cursor', 'limit'],
  async read({ host }, { search = '', workspace = 'all', cursor, limit = 20 }): Promise<ReadResult> {
    const labels = workspace === 'all' ? [] : [workspace === 'default' ? '!workspace' : `workspace=${workspace}`];
    const results: (Fields & { name: string })[] = [];
    for (const [name, found] of searchTexts(host, { text: search, labels, after: cursor })) {
      if (results.length === limit) return { data: { results, hasMore: true, nextCursor: results.at(-1)?.name } };
      const matches = found.slice(0, MAX_MATCHES).map((each) => ({ ...each, line: each.line.slice(0, LONGEST_MATCH) }));
      results.push({ name, uri: specUri(name), matches, hasMoreMatches: found.length > MAX_MATCHES });
    }
    return { data: { results, hasMore: false } };
  },
};

export function specUri(name: string): string {
  return uriOf({ target: 'dag_spec', name });
}

async function workflowView(engine: Engine, entry: ListedWorkflow): Promise<Fields> {
  const { description, schedule, labels } = dagSummaryView(entry.name, entry.file?.entry);
  const latest = await latestRun(engine, entry.name);
  return {
    name: entry.fileName,
    repository: entry.repository?.root,
    suspended: entry.suspended,
    description,
    schedule: unlessEmpty(schedule.map((each) => each.expression ?? each.at)),
    labels: unlessEmpty(labels),
    nextRun: timeOf(entry.nextRun),
    latestRun: latest && rowView(latest),
    errors: unlessEmpty(entry.errors),
  };
}
