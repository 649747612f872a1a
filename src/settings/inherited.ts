import { isManagedVariable } from '../values/context-fields.ts';
import type { Variables } from '../values/scope.ts';
import { notificationVariables } from './notification-config.ts';
import type { Settings } from './settings.ts';

const NAMES = [
  ...['PATH', 'HOME', 'USER', 'SHELL', 'TMPDIR', 'TERM', 'EDITOR', 'VISUAL', 'LANG', 'TZ', 'LD_LIBRARY_PATH'],
  ...['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', 'XDG_STATE_HOME'],
  ...['DOCKER_HOST', 'DOCKER_TLS_VERIFY', 'DOCKER_CERT_PATH', 'DOCKER_API_VERSION'],
];
const PREFIXES = ['REPRISE_', 'DAGU_', 'DAG_', 'LC_', 'KUBERNETES_'];

/** The engine's own settings only: people name a token `DAGU_GITHUB_TOKEN` precisely so that steps get it. */
const CREDENTIAL =
  /^(DAGU|REPRISE)_(AUTH(?!_MODE$|OR)|BASICAUTH_|SECRETS_(?!VAULT_ADDRESS$)|DATABASE_URL$|ENCRYPTION_KEY$|KEY_FILE$|LICENSE(_KEY)?$|PEER_|TUNNEL_|GITSYNC_AUTH_)/;

/** The host variables that steps get, with the locator, so that a `reprise` in a step finds this same home. */
export function inheritedVariables(host: Variables, settings: Settings): Map<string, string> {
  const prefixes = [...PREFIXES, ...settings.envPassthroughPrefixes];
  const channelVariables = notificationVariables(settings.notifications);
  const isInherited = (name: string): boolean => {
    // Managed variables in the host are an outer run's: a step started this one.
    if (name.startsWith('_DAGU_INTERNAL_') || isManagedVariable(name)) return false;
    if (NAMES.includes(name) || settings.envPassthrough.includes(name)) return true;
    return (
      prefixes.some((prefix) => name.startsWith(prefix)) && !CREDENTIAL.test(name) && !channelVariables.includes(name)
    );
  };
  return new Map([...[...host].filter(([name]) => isInherited(name)), ...Object.entries(settings.locator)]);
}
