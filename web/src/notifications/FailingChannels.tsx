import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { HealthReport } from '../../../src/http/notifications/schemas.ts';
import { useLive } from '../api/queries.ts';
import { Notice } from '../components/States.tsx';
import { counted } from '../format/numbers.ts';
import { useCanManage } from './access.ts';

/** A delivery that fails changes no run, so no event announces it. */
export const HEALTH_POLL = { everyMs: 5000 };

/** Tells whoever looks at the board that people may not have heard of what is on it. */
export function FailingChannels(): ReactNode {
  const { failing = [], problems = [] } = useLive<HealthReport>('/notification-health', HEALTH_POLL).data ?? {};
  const canManage = useCanManage();
  if (failing.length + problems.length === 0) return null;
  const waiting = failing.reduce((sum, { pending }) => sum + pending, 0);
  const names = [...failing.slice(0, 3).map(({ name }) => name), ...(failing.length > 3 ? ['…'] : [])];
  return (
    <Notice tone="warning">
      <strong>
        {failing.length > 0
          ? `Notifications are failing: ${names.join(', ')}.`
          : 'Some notification settings are faulty.'}
      </strong>{' '}
      {waiting > 0 && `${counted(waiting, 'message')} not delivered yet. `}
      {canManage ? <Link to="/notifications">See why</Link> : 'Someone with the developer role can see why.'}
    </Notice>
  );
}
