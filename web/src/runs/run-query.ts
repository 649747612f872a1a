import type { Query } from '../api/client.ts';

/** Cockpit's columns, and the API's statuses for each. */
export const STATUS_GROUPS = [
  { name: 'Queued', statuses: 'queued' },
  { name: 'Running', statuses: 'running' },
  { name: 'Waiting', statuses: 'waiting' },
  { name: 'Done', statuses: 'succeeded,partially_succeeded' },
  { name: 'Failed', statuses: 'failed,aborted,rejected' },
];

/** The API's filters for those in a page's address. Its dates are whole days in the browser's zone. */
export function runQuery(params: URLSearchParams): Query {
  return {
    q: params.get('q')?.trim() || undefined,
    status: STATUS_GROUPS.find(({ name }) => name.toLowerCase() === params.get('status'))?.statuses,
    fromDate: unixSeconds(params.get('from'), '00:00:00'),
    toDate: unixSeconds(params.get('to'), '23:59:59'),
  };
}

function unixSeconds(day: string | null, time: string): number | undefined {
  const instant = Date.parse(`${day}T${time}`);
  // A year that is half typed comes before 1970, which the API refuses.
  return Number.isNaN(instant) ? undefined : Math.max(0, instant / 1000);
}
