import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { SlotHistory } from '../../../src/api/schemas/workflows.ts';
import { useLive } from '../api/queries.ts';
import { Notice } from '../components/States.tsx';
import type { WorkflowContext } from './context.ts';
import { reasonText } from './slots.ts';

/** Says that the next slot will make no run, or else that the last one made none. */
export function ScheduleNotice({ path, file: { scheduleProblem, suspended } }: WorkflowContext): ReactNode {
  const slots = useLive<SlotHistory>(`${path}/slots`, { everyMs: 5000 }).data?.slots;
  const last = slots?.find(({ kind }) => kind === 'start' || kind === 'once');
  if (scheduleProblem) {
    return <Notice tone="warning">The schedule cannot start its next run: {reasonText(scheduleProblem)}.</Notice>;
  }
  if (suspended || !last?.reason) return null;
  return (
    <Notice>
      The last slot was skipped: {reasonText(last.reason)}. <Link to={`${path}/schedule`}>See all slots</Link>
    </Notice>
  );
}
