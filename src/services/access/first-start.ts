import type { Engine } from '../../runtime/context/engine.ts';
import type { Account } from '../../settings/server-settings.ts';
import { Failure } from '../../values/failure.ts';
import { createLinkToken, listKeys } from './keys.ts';
import { isInsideStep } from './tokens.ts';
import { createUser, listUsers } from './users.ts';

/** If the server has no credentials yet, creates the configured admin, or else a login link, whose token it returns. */
export async function createFirstCredential(
  engine: Engine,
  admin: Account,
  owner: string,
): Promise<string | undefined> {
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
