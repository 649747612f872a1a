import type { Engine } from '../../runtime/context/engine.ts';
import type { Credential } from '../../store/credentials.ts';
import { Refusal } from '../../values/failure.ts';
import { matchesPassword } from './hashes.ts';
import { type Caller, roleOf, type Surface } from './roles.ts';
import { credentialOf, issueToken } from './tokens.ts';
import { createUser, listUsers } from './users.ts';

export interface Login {
  readonly token: string;
  readonly expiresAt: number;
  readonly caller: Caller;
}

/** Who holds this key or session token. */
export async function callerOf(engine: Engine, token: string, surface: Surface): Promise<Caller | undefined> {
  const credential = await credentialOf(engine, token);
  if (credential?.kind !== 'key' && credential?.kind !== 'session') return undefined;
  const source = credential.parentId ? await engine.store.credentials.get(credential.parentId) : credential;
  if (!source) return undefined;
  if (!source.surfaces.includes(surface)) throw new Refusal('forbidden', `this credential is not for ${surface}`);
  return asCaller(source);
}

export async function logInWithPassword(
  engine: Engine,
  { username, password }: { username: string; password: string },
  lifetimeMs: number,
): Promise<Login | undefined> {
  const user = (await engine.store.credentials.list('user', username)).find(({ identity }) => !identity);
  if (!(await matchesPassword(password, user?.hash)) || !user) return undefined;
  // Hashing is slow, so check that the password was not changed in the meantime.
  if ((await engine.store.credentials.get(user.id))?.hash !== user.hash) return undefined;
  return openSession(engine, user, Date.now() + lifetimeMs);
}

export async function logInWithLink(engine: Engine, token: string, lifetimeMs: number): Promise<Login | undefined> {
  const link = await credentialOf(engine, token);
  const expiresAt = Date.now() + lifetimeMs;
  if (link?.kind !== 'link' || !(await engine.store.credentials.spend(link.id, Date.now(), expiresAt)))
    return undefined;
  return openSession(engine, link, expiresAt);
}

/** Creates the first user, given an unused admin login link. A rejected name or password does not use up the link. */
export async function setUp(
  engine: Engine,
  { token, username, password }: { token: string; username: string; password: string },
  lifetimeMs: number,
): Promise<Login | undefined> {
  if ((await listUsers(engine)).length > 0) throw new Refusal('forbidden', 'setup is already complete');
  const link = await credentialOf(engine, token);
  if (link?.kind !== 'link' || link.role !== 'admin' || link.usedAt !== undefined) return undefined;
  const user = await createUser(engine, username, password, 'admin');
  if (await engine.store.credentials.spend(link.id, Date.now(), Date.now())) {
    return openSession(engine, user, Date.now() + lifetimeMs);
  }
  await engine.store.credentials.remove(user.id);
  return undefined;
}

export async function logOut(engine: Engine, token: string): Promise<void> {
  const session = await credentialOf(engine, token);
  if (session?.kind !== 'session') return;
  const source = await engine.store.credentials.get(session.parentId ?? '');
  await engine.store.credentials.remove(source?.kind === 'link' ? source.id : session.id);
}

export async function openSession(engine: Engine, source: Credential, expiresAt: number): Promise<Login> {
  const { name, role, surfaces, id: parentId } = source;
  const token = await issueToken(engine, { kind: 'session', name, role, surfaces, parentId, expiresAt });
  return { token, expiresAt, caller: asCaller(source) };
}

function asCaller({ kind, id, name, role, identity }: Credential): Caller {
  return { name, id: identity ? `oidc:${identity.issuer}#${identity.subject}` : `${kind}:${id}`, role: roleOf(role) };
}
