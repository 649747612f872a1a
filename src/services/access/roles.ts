import type { FoundMark } from '../../process/mark.ts';
import type { Actor } from '../../run/events.ts';
import { type Role, roles } from '../../settings/roles.ts';
import type { ServerSettings } from '../../settings/server-settings.ts';

export { type Role, roles };

export const surfaces = ['rest_api', 'mcp'] as const;
export type Surface = (typeof surfaces)[number];

/** An authenticated user or key. */
export interface Caller extends Actor {
  readonly role: Role;
  /** The step markers of the process that sent the request, if it is on this machine. Slow to look up. */
  readonly marks?: () => Promise<FoundMark[]>;
}

export function includesRole(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

/** Parses a stored role. An unknown one gets the least privilege. */
export function roleOf(stored: string): Role {
  return roles.find((role) => role === stored) ?? 'viewer';
}

export function actorOf({ name, id }: Caller): Actor {
  return { name, id };
}

/** What an operation requires: a role, and the server `permissions` that must be on. */
export interface Need {
  readonly role: Role;
  readonly permissions?: readonly ('run' | 'write')[];
}

export const READ: Need = { role: 'viewer' };
export const RUN: Need = { role: 'operator', permissions: ['run'] };
export const WRITE: Need = { role: 'developer', permissions: ['write'] };
/** Running inline YAML is as powerful as saving a workflow. */
export const RUN_ANY_TEXT: Need = { role: 'developer', permissions: ['run', 'write'] };
/** Inline YAML can make the loader read files, and validation errors may quote them. */
export const CHECK_ANY_TEXT: Need = { role: 'developer' };

export function denialReason({ permissions }: ServerSettings, { role }: Caller, need: Need): string | undefined {
  const off = need.permissions?.find((permission) => !permissions[permission]);
  if (off) return `permissions.${off}_dags is false on this server`;
  return includesRole(role, need.role) ? undefined : `this needs the ${need.role} role, and yours is ${role}`;
}
