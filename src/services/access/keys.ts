import type { Engine } from '../../runtime/context/engine.ts';
import type { Credential } from '../../store/credentials.ts';
import { Refusal } from '../../values/failure.ts';
import { type Role, type Surface, surfaces } from './roles.ts';
import { hasExpired, issueToken, refuseSteps } from './tokens.ts';

export type { Credential };

const LINK_MS = 24 * 3_600_000;

export interface Grant {
  readonly name: string;
  readonly role: Role;
  readonly lifetimeMs?: number;
}

export function createKey(engine: Engine, grant: Grant, allowed: readonly Surface[] = surfaces): Promise<string> {
  const { name, role, lifetimeMs } = grant;
  const expiresAt = lifetimeMs === undefined ? undefined : Date.now() + lifetimeMs;
  return issueToken(engine, { kind: 'key', name, role, surfaces: allowed, expiresAt });
}

/** The token of a link that logs one browser in. The page that it leads to is part of the token, and so of its hash. */
export async function createLinkToken(engine: Engine, grant: Grant, page?: string): Promise<string> {
  if (page !== undefined && !isCockpitPage(page)) {
    throw new Refusal('invalid', 'a page is a path within Cockpit, such as /dag-runs/fix/r7');
  }
  const { name, role, lifetimeMs = LINK_MS } = grant;
  const link = { kind: 'link', name, role, surfaces: ['rest_api'], expiresAt: Date.now() + lifetimeMs } as const;
  return issueToken(engine, link, page ? `.${Buffer.from(page).toString('base64url')}` : '');
}

export function isCockpitPage(page: string): boolean {
  return /^\/(?!\/)[^\\\s]*$/.test(page);
}

export function pageOfLink(token: string): string | undefined {
  const encoded = token.split('.')[1];
  return encoded && Buffer.from(encoded, 'base64url').toString();
}

/** A fragment is never sent to a server, so the token reaches no proxy's log, and no link preview can spend it. */
export function linkUrl(serverUrl: string, token: string): string {
  return `${serverUrl}/login#${token}`;
}

/** Keys, unused links, and used links whose login still lasts. */
export async function listKeys({ store }: Engine): Promise<Credential[]> {
  const all = [...(await store.credentials.list('key')), ...(await store.credentials.list('link'))];
  return all.filter((credential) => !hasExpired(credential));
}

/** Revokes every key and link with this name or id, and the logins made with those links. */
export async function revokeKeys(engine: Engine, nameOrId: string): Promise<Credential[]> {
  await refuseSteps(engine);
  const found = (await listKeys(engine)).filter(({ name, id }) => name === nameOrId || id === nameOrId);
  if (found.length === 0) throw new Refusal('not-found', `no key or login link has the name or id "${nameOrId}"`);
  for (const { id } of found) await engine.store.credentials.remove(id);
  return found;
}
