import { type RunStatus, runStatuses } from '../../run/status.ts';
import type { Settings } from '../../settings/settings.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { DAY, instantOf, offsetAt } from '../../workflow/schedule/wall-clock.ts';
import type { Engine } from '../engine.ts';
import { searchRuns } from './search-runs.ts';

/** As the API and MCP spell it. Lists have commas in them, and dates are Unix seconds. */
export interface RunQuery {
  readonly name?: string;
  readonly dagRunId?: string;
  readonly status?: string;
  readonly labels?: string;
  readonly fromDate?: number;
  readonly toDate?: number;
  readonly limit: number;
  readonly cursor?: string;
}

/** Newest first. With no date or id, it covers today's runs and every unfinished one. */
export async function pageOfRuns(
  engine: Engine,
  query: RunQuery,
  exactName?: string,
): Promise<{ readonly rows: RunRow[]; readonly nextCursor?: string }> {
  const { fromDate, toDate, dagRunId, cursor, limit } = query;
  if (cursor !== undefined && !/^\d+\.\w+$/.test(cursor)) {
    throw new Refusal('invalid', 'invalid query: cursor: must be the nextCursor of an earlier page');
  }
  const [createdAt, key] = cursor?.split('.') ?? [];
  const found = searchRuns(engine, {
    name: exactName,
    nameContains: query.name,
    labels: query.labels?.split(','),
    statuses: query.status?.split(',').map(statusOf),
    idContains: dagRunId,
    from: fromDate && fromDate * 1000,
    to: toDate === undefined ? undefined : (toDate + 1) * 1000,
    finishedSince: (fromDate ?? toDate ?? dagRunId) === undefined ? startOfToday(engine.host.settings) : undefined,
    after: key === undefined ? undefined : { createdAt: Number(createdAt), key },
  });
  const rows: RunRow[] = [];
  for await (const row of found) if (rows.push(row) > limit) break;
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), nextCursor: last && `${last.createdAt}.${last.key}` };
}

export function startOfToday({ timeZone }: Settings): number {
  const now = Date.now();
  if (!timeZone) return new Date(now).setHours(0, 0, 0, 0);
  return instantOf(timeZone, Math.floor((now + offsetAt(timeZone, now)) / DAY) * DAY);
}

function statusOf(written: string): RunStatus {
  const status = runStatuses.find((label, code) => label === written || String(code) === written);
  if (!status) throw new Refusal('invalid', `invalid status "${written}": use 0 to 8, or ${runStatuses.join(', ')}`);
  return status;
}
