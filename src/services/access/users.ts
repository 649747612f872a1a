import type { Engine } from '../../runtime/context/engine.ts';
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
  await engine.store.credentials.change(await idToChange(engine, name), { hash: await checkedHash(password) });
}

export async function setRole(engine: Engine, name: string, role: Role): Promise<void> {
  await engine.store.credentials.change(await idToChange(engine, name), { role });
}

export async function removeUser(engine: Engine, name: string): Promise<void> {
  await engine.store.credentials.remove(await idToChange(engine, name));
}

async function idToChange(engine: Engine, name: string): Promise<string> {
  await refuseSteps(engine);
  const [user] = await engine.store.credentials.list('user', name);
  if (!user) throw new Refusal('not-found', `there is no user "${name}"`);
  return user.id;
}

async function checkedHash(password: string): Promise<string> {
  if ([...password].length >= SHORTEST_PASSWORD) return hashPassword(password);
  throw new Refusal('invalid', `a password must have at least ${SHORTEST_PASSWORD} characters`);
}
