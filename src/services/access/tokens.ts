import { randomBytes } from 'node:crypto';
import { type FoundMark, MARK_VARIABLE, marksAround } from '../../process/mark.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { hashOf } from '../../runtime/host/ids.ts';
import type { Credential } from '../../store/credentials.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { isSameSecret } from './hashes.ts';

type TokenKind = Exclude<Credential['kind'], 'user'>;
type Draft = Omit<Credential, 'id' | 'hash' | 'createdAt'>;

/** Keys start as Dagu's do, for the scripts and secret scanners that know them by that. */
const PREFIXES: Record<TokenKind, string> = { key: 'dagu_', link: 'link_', session: 'login_' };

export function isInsideStep(engine: Engine): Promise<boolean> {
  return areOfStep(engine, ownMarks(engine));
}

function ownMarks({ host }: Engine): FoundMark[] {
  return marksAround(host.variables.get(MARK_VARIABLE));
}

async function areOfStep({ store }: Engine, marks: readonly FoundMark[]): Promise<boolean> {
  for (const { rootKey } of marks) if (await store.run(rootKey)) return true;
  return false;
}

/** A step that could give itself a login could approve its own work through the API. */
export async function refuseSteps(engine: Engine, marks = ownMarks(engine)): Promise<void> {
  if (!(await areOfStep(engine, marks))) return;
  throw new Refusal('forbidden', 'a step cannot create or change a login or key; run this in your own terminal');
}

export function newCredentialId(): string {
  return randomBytes(8).toString('hex');
}

export async function addCredential(engine: Engine, credential: Credential): Promise<void> {
  await refuseSteps(engine);
  const { kind, name } = credential;
  // A session has the name of its user, which may be a long email address.
  if (kind !== 'session' && !/^[^\s\p{C}]([^\p{C}]{0,62}[^\s\p{C}])?$/u.test(name)) {
    throw new Refusal('invalid', 'a name must have 1 to 64 printable characters, and no space at either end');
  }
  await engine.store.credentials.removeExpired(Date.now());
  if (!(await engine.store.credentials.add(credential))) throw new AlreadyExists(`${kind} "${name}" already exists`);
}

/** The token is not kept. With 256 random bits it cannot be guessed, so a fast hash is enough. */
export async function issueToken(engine: Engine, draft: Draft & { kind: TokenKind }, suffix = ''): Promise<string> {
  const id = newCredentialId();
  const token = `${PREFIXES[draft.kind]}${id}${randomBytes(32).toString('hex')}${suffix}`;
  await addCredential(engine, { ...draft, id, hash: hashOf(token), createdAt: Date.now() });
  return token;
}

/** The credential that this token belongs to, unless it has expired or been revoked. */
export async function credentialOf({ store }: Engine, token: string): Promise<Credential | undefined> {
  const id = /^[a-z]+_([0-9a-f]{16})/.exec(token)?.[1];
  const found = id === undefined ? undefined : await store.credentials.get(id);
  return found && isSameSecret(found.hash, hashOf(token)) && !hasExpired(found) ? found : undefined;
}

export function hasExpired({ expiresAt }: Credential): boolean {
  return expiresAt !== undefined && expiresAt <= Date.now();
}
