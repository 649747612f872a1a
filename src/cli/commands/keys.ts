import { createKey, createLinkToken, type Grant, linkUrl, listKeys, revokeKeys } from '../../services/access/keys.ts';
import { type Role, roles, surfaces } from '../../services/access/roles.ts';
import { runningServerUrl } from '../../services/access/server-address.ts';
import { loadServerSettings, serverUrl } from '../../settings/server-settings.ts';
import { Failure } from '../../values/failure.ts';
import { parseDuration } from '../../values/time.ts';
import type { Invocation } from '../invocation.ts';
import { printCredentials } from '../print/credentials.ts';
import { print } from '../print/output.ts';

export async function create(call: Invocation): Promise<void> {
  const grant = grantOf(call, 'operator');
  const surface = call.flags.choice('surface', surfaces);
  print(await createKey(await call.openEngine(), grant, surface && [surface]));
  call.log('info', `key "${grant.name}" has the ${grant.role} role; keep it now, as it is never shown again`);
}

export async function link(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const { settings, variables } = call.host;
  const url = runningServerUrl(engine) ?? serverUrl(loadServerSettings(settings, variables));
  const grant = grantOf(call, call.target ? 'operator' : 'admin');
  print(linkUrl(url, await createLinkToken(engine, grant, call.flags.text('page'))));
}

export async function list(call: Invocation): Promise<void> {
  printCredentials(await listKeys(await call.openEngine()), call.flags.has('json'));
}

export async function revoke(call: Invocation): Promise<void> {
  for (const { kind, name, id } of await revokeKeys(await call.openEngine(), call.target)) {
    print(`Revoked ${kind} ${name} (${id})`);
  }
}

function grantOf({ target, actor, flags }: Invocation, defaultRole: Role): Grant {
  const expires = flags.text('expires');
  const lifetimeMs = expires === undefined ? undefined : (parseDuration(expires, { days: true }) ?? 0);
  if (lifetimeMs !== undefined && lifetimeMs <= 0) throw new Failure('--expires takes a duration, such as 15m or 90d');
  return { name: target || actor.name, role: flags.choice('role', roles) ?? defaultRole, lifetimeMs };
}
