import type { Engine } from '../../runtime/context/engine.ts';
import { keepsOidcRoles } from '../../settings/oidc-settings.ts';
import type { Credential } from '../../store/credentials.ts';
import { Refusal } from '../../values/failure.ts';
import { hashPassword } from './hashes.ts';
import { type Role, surfaces } from './roles.ts';
import { addCredential, newCredentialId, refuseSteps } from './tokens.ts';

const SHORTEST_PASSWORD = 8;

export async function createUser(engine: Engine, name: string, password: string, role: Role): Promise<Credential> {
  const hash = await checkedHash(password);
  const user = { id: newCredentialId(), kind: 'user', name, role, hash, surfaces, createdAt: Date.now() } as const;
  await addCredential(engine, user);
  return user;
}

export function listUsers({ store }: Engine): Promise<Credential[]> {
  return store.credentials.list('user');
}

/** Ends the user's sessions, as `setRole` and `removeUser` do. */
export async function setPassword(engine: Engine, name: string, password: string): Promise<void> {
  const { id, identity } = await userToChange(engine, name);
  if (identity) throw new Refusal('invalid', `"${name}" logs in through single sign-on, and cannot have a password`);
  await engine.store.credentials.change(id, { hash: await checkedHash(password) });
}

export async function setRole(engine: Engine, name: string, role: Role): Promise<void> {
  const { id, identity } = await userToChange(engine, name);
  if (identity && !keepsOidcRoles(engine.host)) {
    const advice = 'change auth.oidc.role_mapping or their groups, or set skip_org_role_sync';
    throw new Refusal('invalid', `the next single sign-on of "${name}" would undo this; ${advice}`);
  }
  await engine.store.credentials.change(id, { role });
}

export async function removeUser(engine: Engine, name: string): Promise<void> {
  await engine.store.credentials.remove((await userToChange(engine, name)).id);
}

async function userToChange(engine: Engine, name: string): Promise<Credential> {
  await refuseSteps(engine);
  const [user] = await engine.store.credentials.list('user', name);
  if (!user) throw new Refusal('not-found', `there is no user "${name}"`);
  return user;
}

async function checkedHash(password: string): Promise<string> {
  if ([...password].length >= SHORTEST_PASSWORD) return hashPassword(password);
  throw new Refusal('invalid', `a password must have at least ${SHORTEST_PASSWORD} characters`);
}
