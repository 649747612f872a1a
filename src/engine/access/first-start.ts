import type { Account } from '../../settings/server-settings.ts';
import { Failure } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { createLinkToken, listKeys } from './keys.ts';
import { isInsideStep } from './tokens.ts';
import { createUser, listUsers } from './users.ts';

/**
 * Gives a server that nobody could log in to a way in: the configured admin, or else a login link for its owner, whose
 * token it returns.
 */
export async function openFirstWayIn(engine: Engine, admin: Account, owner: string): Promise<string | undefined> {
  if ((await listUsers(engine)).length > 0 || (await isInsideStep(engine))) return undefined;
  if (admin.username || admin.password) {
    if (!admin.username || !admin.password) {
      throw new Failure('auth.builtin.initial_admin needs both a username and a password');
    }
    await createUser(engine, admin.username, admin.password, 'admin');
    return undefined;
  }
  const isLoggedIn = (await listKeys(engine)).some(({ usedAt }) => usedAt !== undefined);
  return isLoggedIn ? undefined : createLinkToken(engine, { name: owner, role: 'admin' });
}
