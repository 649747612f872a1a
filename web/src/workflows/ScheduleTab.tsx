import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { SlotHistory } from '../../../src/api/schemas/workflows.ts';
import { useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { ExactTime } from '../components/ExactTime.tsx';
import { Empty, Loaded } from '../components/States.tsx';
import { useWorkflow } from './context.ts';
import { groupSlots, reasonText, type Slot, type SlotGroup } from './slots.ts';

const OUTCOMES: Record<Slot['outcome'], string> = {
  started: 'Started',
  'caught-up': 'Caught up',
  stopped: 'Stopped',
  restarted: 'Restarted',
  skipped: 'Skipped',
};

export function ScheduleTab(): ReactNode {
  // A skipped slot changes no run, so no event announces it.
  const query = useLive<SlotHistory>(`${useWorkflow().path}/slots`, { everyMs: 5000 });
  return (
    <Loaded query={query}>
      {({ slots }) => (
        <div className="card">
          {slots.length === 0 ? (
            <Empty icon={CalendarClock} title="No slots yet">
              A scheduler notes here what it did each time that the schedule came due.
            </Empty>
          ) : (
            <table className="table">
              <thead>
                <tr>
                  <th className="tight">Slot</th>
                  <th>Outcome</th>
                </tr>
              </thead>
              <tbody>
                {groupSlots(slots).map((group) => (
                  <SlotRow key={`${group.newest.at} ${group.newest.kind}`} group={group} />
                ))}
              </tbody>
            </table>
          )}
        </div>
      )}
    </Loaded>
  );
}

function SlotRow({ group: { newest, oldest, count } }: { group: SlotGroup }): ReactNode {
  const { at, kind, outcome, reason, dagRunId } = newest;
  const isSkipped = outcome === 'skipped';
  return (
    <tr>
      <td className="tight">
        <ExactTime at={at} />
        {count > 1 && (
          <div className="muted small">
            since <ExactTime at={oldest.at} />
          </div>
        )}
      </td>
      <td>
        <Badge tone={isSkipped ? 'warning' : undefined}>
          {OUTCOMES[outcome]}
          {isSkipped && (kind === 'stop' || kind === 'restart') && ` ${kind}`}
          {count > 1 && ` ${count} times`}
        </Badge>{' '}
        {reason && reasonText(reason)}
        {/* By a search, because the workflow may have had another name then, or the run may have been removed. */}
        {dagRunId && (
          <Link to={`/dag-runs?${new URLSearchParams({ q: dagRunId })}`}>
            <code>{dagRunId}</code>
          </Link>
        )}
      </td>
    </tr>
  );
}
