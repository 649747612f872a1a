import { systemClock } from '../../process/clock.ts';
import { type RunStatus, runStatuses } from '../../run/status.ts';
import { termsOf } from '../../run/views/search-words.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Settings } from '../../settings/settings.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { DAY, instantOf, offsetAt } from '../../workflow/schedule/wall-clock.ts';
import { type RunSearch, searchRuns } from './search-runs.ts';

/** As the API and MCP spell it. Lists have commas in them, and dates are Unix seconds. */
export interface RunQuery {
  /** Words of the workflow's name, the id, a param or a label. */
  readonly q?: string;
  readonly name?: string;
  readonly dagRunId?: string;
  readonly status?: string;
  readonly labels?: string;
  readonly fromDate?: number;
  readonly toDate?: number;
  readonly limit: number;
  readonly cursor?: string;
}

export interface RunsPage {
  readonly rows: RunRow[];
  /** For the older runs and the newer ones, where there are any. */
  readonly nextCursor?: string;
  readonly prevCursor?: string;
}

type ListPosition = NonNullable<RunSearch['after']>;

const MAX_TERMS = 20;
const NEWER = 'newer.';

/** Newest first. With no date, id or search text, it covers today's runs and every unfinished one. */
export async function pageOfRuns(engine: Engine, query: RunQuery, exactName?: string): Promise<RunsPage> {
  const { q, fromDate, toDate, dagRunId, cursor, limit } = query;
  const terms = termsOf(q ?? '');
  if (terms.length > MAX_TERMS) throw new Refusal('invalid', `a search may have at most ${MAX_TERMS} words`);
  if (q?.trim() && terms.length === 0) return { rows: [] };
  const isOldestFirst = cursor?.startsWith(NEWER);
  const after = cursor === undefined ? undefined : positionOf(cursor);
  const search: RunSearch = {
    name: exactName,
    nameContains: query.name,
    labels: query.labels?.split(','),
    statuses: query.status?.split(',').map(statusOf),
    idContains: dagRunId,
    terms,
    from: fromDate && fromDate * 1000,
    to: toDate === undefined ? undefined : (toDate + 1) * 1000,
    finishedSince: (fromDate ?? toDate ?? dagRunId ?? q) === undefined ? startOfToday(engine.host.settings) : undefined,
    after,
    isOldestFirst,
  };
  const found: RunRow[] = [];
  for await (const row of searchRuns(engine, search, limit + 1)) if (found.push(row) > limit) break;
  const hasMore = found.length > limit;
  // Going back ends at the first page, which is always a full one.
  if (isOldestFirst && !hasMore) return pageOfRuns(engine, { ...query, cursor: undefined }, exactName);

  const rows = isOldestFirst ? found.slice(0, limit).reverse() : found.slice(0, limit);
  const oldest = hasMore ? rows.at(-1) : undefined;
  return { rows, nextCursor: oldest && cursorAt(oldest), prevCursor: after && NEWER + cursorAt(rows[0] ?? after) };
}

function cursorAt({ createdAt, key }: ListPosition): string {
  return `${createdAt}.${key}`;
}

function positionOf(cursor: string): ListPosition {
  const [, createdAt, key] = /^(?:newer\.)?(\d+)\.(\w+)$/.exec(cursor) ?? [];
  if (key) return { createdAt: Number(createdAt), key };
  throw new Refusal('invalid', 'invalid query: cursor: must be the nextCursor or prevCursor of another page');
}

export function startOfToday({ timeZone }: Settings): number {
  const now = systemClock.now();
  if (!timeZone) return new Date(now).setHours(0, 0, 0, 0);
  return instantOf(timeZone, Math.floor((now + offsetAt(timeZone, now)) / DAY) * DAY);
}

function statusOf(written: string): RunStatus {
  const status = runStatuses.find((label, code) => label === written || String(code) === written);
  if (!status) throw new Refusal('invalid', `invalid status "${written}": use 0 to 8, or ${runStatuses.join(', ')}`);
  return status;
}
