import { formatLabels, hasLabels, suits } from '../../run/placement.ts';
import type { RunRow } from '../../store/store.ts';
import { type Member, takesRuns } from './fleet.ts';

/** Something that keeps a queued run from starting. The reasons are Dagu's. */
export interface QueueBlocker {
  readonly reason:
    | 'QueueConcurrencyLimitReached'
    | 'DispatchUnavailable'
    | 'DispatchAdmissionPending'
    | 'WorkerSelectorNotMatched'
    | 'NoAvailableWorker'
    | 'AwaitsEarlierRun'
    | 'EarlierRunFailed';
  readonly message: string;
}

/** Why a run cannot start, if no worker or scheduler that may take it is up. */
export function missingMachine(members: readonly Member[], row: RunRow): QueueBlocker | undefined {
  const { selector, filesystem } = row.placement ?? {};
  const takers = members.filter(takesRuns);
  if (!row.placement || takers.some((member) => suits(member, row.placement))) return undefined;
  const labels = selector && formatLabels(selector);
  const who = selector ? `worker${labels && ` with the labels ${labels}`}` : 'scheduler';
  if (filesystem !== undefined) {
    const run = row.parentKey ? 'its root run' : 'it';
    const message =
      `its files are on the filesystem "${filesystem}", and no ${who} is up there; ` +
      `start one, or move ${run} with \`reprise move\``;
    return { reason: 'NoAvailableWorker', message };
  }
  if (takers.some((member) => hasLabels(member.labels, {})))
    return { reason: 'WorkerSelectorNotMatched', message: `no ${who} is up` };
  return { reason: 'NoAvailableWorker', message: `no ${who} is up; start one with \`reprise worker\`` };
}
