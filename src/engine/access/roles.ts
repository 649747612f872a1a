import type { FoundMark } from '../../process/mark.ts';
import type { Actor } from '../../run/events.ts';

/** Each includes those before it. */
export const roles = ['viewer', 'operator', 'developer', 'manager', 'admin'] as const;
export type Role = (typeof roles)[number];

export const surfaces = ['rest_api', 'mcp'] as const;
export type Surface = (typeof surfaces)[number];

/** Somebody who has proved who they are. */
export interface Caller extends Actor {
  readonly role: Role;
  /** Those of the process that sent the request, when that is another one on this machine. Slow to find. */
  readonly marks?: () => Promise<FoundMark[]>;
}

export function includesRole(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

/** What was stored as a role. One that this version does not know may do the least. */
export function roleOf(stored: string): Role {
  return roles.find((role) => role === stored) ?? 'viewer';
}

export function actorOf({ name, id }: Caller): Actor {
  return { name, id };
}
