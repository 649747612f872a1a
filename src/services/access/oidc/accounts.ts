import type { Engine } from '../../../runtime/context/engine.ts';
import type { AdmissionRules } from '../../../settings/oidc-settings.ts';
import type { Credential, Identity } from '../../../store/credentials.ts';
import { Refusal } from '../../../values/failure.ts';
import { type Login, openSession } from '../logins.ts';
import { type Role, roleOf, surfaces } from '../roles.ts';
import { newCredentialId } from '../tokens.ts';
import { admit, type Claims } from './admission.ts';

/** Logs in the person whom the provider has vouched for, or throws a `Refusal` that they may be shown. */
export async function logInWithClaims(
  engine: Engine,
  claims: Claims,
  rules: AdmissionRules,
  lifetimeMs: number,
): Promise<Login> {
  const { credentials } = engine.store;
  const identity = { issuer: String(claims.idToken.iss), subject: String(claims.idToken.sub) };
  const known = await credentials.byIdentity(identity);
  // Whoever cannot be admitted now, for whatever reason, does not keep the logins that they have.
  const endLogins = async (error: unknown): Promise<never> => {
    if (known) await credentials.endSessions(known.id);
    throw error;
  };
  const admission = await admit(claims, rules, known && roleOf(known.role)).catch(endLogins);
  if ('refusal' in admission) return endLogins(new Refusal('forbidden', admission.refusal));
  const account = await saveAccount(engine, identity, admission.email, admission.role);
  return openSession(engine, account, Date.now() + lifetimeMs);
}

/** An address that another user has as a name gets a number, because accounts are never linked. */
async function saveAccount({ store }: Engine, identity: Identity, email: string, role: Role): Promise<Credential> {
  const { credentials } = store;
  for (let number = 1; ; number++) {
    const name = number === 1 ? email : `${email} (${number})`;
    const [holder] = await credentials.list('user', name);
    const known = await credentials.byIdentity(identity);
    if (holder && holder.id !== known?.id) continue;
    if (known) {
      await credentials.update(known.id, { name, role });
      return { ...known, name, role };
    }
    const id = newCredentialId();
    await credentials.add({ id, kind: 'user', name, role, hash: '', surfaces, identity, createdAt: Date.now() });
    // Another server may have added the same person first.
    const added = await credentials.byIdentity(identity);
    if (added) return added;
  }
}
