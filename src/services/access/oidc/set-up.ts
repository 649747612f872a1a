import type { Engine } from '../../../runtime/context/engine.ts';
import { loadOidcSettings, type OidcSettings } from '../../../settings/oidc-settings.ts';
import { type ServerSettings, serverUrl } from '../../../settings/server-settings.ts';
import { Failure, messageOf } from '../../../values/failure.ts';
import { runJq } from '../../../values/jq.ts';

/** The settings of single sign-on, if it is set up in a way that can work. The provider is not asked. */
export async function checkedOidcSettings({ host }: Engine, server: ServerSettings): Promise<OidcSettings | undefined> {
  const oidc = loadOidcSettings(host);
  if (!oidc) return undefined;
  if (server.authMode !== 'builtin') throw new Failure(`auth.oidc needs auth.mode "builtin", not "${server.authMode}"`);
  if (server.headless) throw new Failure('auth.oidc needs Cockpit, which headless turns off');
  if (!server.publicUrl) throw new Failure('auth.oidc needs public_url, the address that the provider sends people to');
  if (oidc.clientUrl && serverUrl({ ...server, publicUrl: oidc.clientUrl }) !== serverUrl(server)) {
    throw new Failure('auth.oidc.client_url and public_url are different addresses; keep one');
  }

  const { addresses, domains, groupRoles, roleProgram } = oidc.rules;
  if (addresses.length + domains.length + groupRoles.size === 0 && !roleProgram) {
    throw new Failure('auth.oidc admits nobody; set allowed_domains, whitelist or role_mapping.group_mappings');
  }
  if (roleProgram) {
    // After `empty` the program is compiled, but never run.
    await runJq(`empty | (${roleProgram}\n)`, null).catch((error) => {
      throw new Failure(`auth.oidc.role_mapping.role_attribute_path: ${messageOf(error)}`);
    });
  }
  return oidc;
}
