import { use } from 'react';
import { includesRole } from '../../../src/services/access/roles.ts';
import { SessionContext } from '../api/session.ts';

/** Whether to offer notification settings and webhooks. */
export function useCanManage(): boolean {
  return includesRole(use(SessionContext)?.user.role ?? 'viewer', 'developer');
}
