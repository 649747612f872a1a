import type { ServerSettings } from '../../settings/server-settings.ts';
import { type Caller, includesRole, type Role } from './roles.ts';

/** A role, and the server's `permissions` that must be on. */
export interface Need {
  readonly role: Role;
  readonly permissions?: readonly ('run' | 'write')[];
}

export const READ: Need = { role: 'viewer' };
export const RUN: Need = { role: 'operator', permissions: ['run'] };
export const WRITE: Need = { role: 'developer', permissions: ['write'] };
/** To run a text of one's own is to write a workflow. */
export const RUN_ANY_TEXT: Need = { role: 'developer', permissions: ['run', 'write'] };
/** A text can name files for the loader to read, and the errors may quote them. */
export const CHECK_ANY_TEXT: Need = { role: 'developer' };

export function whyNot({ permissions }: ServerSettings, { role }: Caller, need: Need): string | undefined {
  const off = need.permissions?.find((permission) => !permissions[permission]);
  if (off) return `permissions.${off}_dags is false on this server`;
  return includesRole(role, need.role) ? undefined : `this needs the ${need.role} role, and yours is ${role}`;
}
