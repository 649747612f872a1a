import { dirname } from 'node:path';
import type { Variables } from '../values/scope.ts';
import { oneOf, scalar, text } from '../values/validator.ts';
import { readConfigFile } from './config-file.ts';
import { absolutePath } from './home.ts';
import { duration, httpUrl, names, port, positiveInteger, toggle } from './kinds.ts';
import { findVariable, lookUp } from './lookup.ts';
import { oidcTable } from './oidc-settings.ts';
import type { Settings } from './settings.ts';
import { type Setting, setting } from './table.ts';

export interface Account {
  readonly username?: string;
  readonly password?: string;
}

export interface ServerSettings {
  readonly host: string;
  readonly port: number;
  /** Empty, or with a slash at its start and none at its end. */
  readonly basePath: string;
  readonly publicUrl?: string;
  readonly allowedHosts: readonly string[];
  readonly allowedOrigins: readonly string[];
  readonly authMode: 'builtin' | 'basic' | 'none';
  readonly basic: Account;
  readonly initialAdmin: Account;
  readonly sessionMs: number;
  readonly permissions: { readonly run: boolean; readonly write: boolean };
  readonly tls: { readonly certFile?: string; readonly keyFile?: string };
  readonly metricsArePublic: boolean;
  readonly headless: boolean;
  readonly maxWebhookBytes: number;
}

const urlPath = scalar(text.schema, 'a URL path such as /reprise', (written) => {
  const segments = written.split('/').filter(Boolean);
  const isPlain = segments.every((segment) => /^[\w~-][\w.~-]*$/.test(segment));
  return isPlain ? segments.map((segment) => `/${segment}`).join('') : undefined;
});

const bytes = positiveInteger('a number of bytes');

const ADMIN = 'auth.builtin.initial_admin';

export const serverTable = {
  host: setting('host', ['HOST'], text, 'The address that the server listens on.'),
  port: setting('port', ['PORT'], port, 'The port that the server listens on; 0 takes a free one.'),
  basePath: setting('base_path', ['BASE_PATH'], urlPath, 'A prefix of every path that the server answers.'),
  publicUrl: setting('public_url', ['PUBLIC_URL'], httpUrl, 'The address at which people reach the server.'),
  allowedHosts: setting('allowed_hosts', ['ALLOWED_HOSTS'], names, 'More host names that the server answers to.'),
  origins: setting('cors_allowed_origins', ['CORS_ALLOWED_ORIGINS'], names, 'Other sites that may call the API.'),
  authMode: setting('auth.mode', ['AUTH_MODE'], oneOf('builtin', 'basic', 'none'), 'How callers say who they are.'),
  basicName: setting('auth.basic.username', ['AUTH_BASIC_USERNAME'], text, 'The one account of basic mode.'),
  basicPassword: setting('auth.basic.password', ['AUTH_BASIC_PASSWORD'], text, 'Its password.'),
  adminName: setting(`${ADMIN}.username`, ['AUTH_BUILTIN_INITIAL_ADMIN_USERNAME'], text, 'The first user.'),
  adminPassword: setting(`${ADMIN}.password`, ['AUTH_BUILTIN_INITIAL_ADMIN_PASSWORD'], text, 'Its password.'),
  sessionMs: setting('auth.builtin.token.ttl', ['AUTH_TOKEN_TTL'], duration, 'How long a login lasts.'),
  mayRun: setting('permissions.run_dags', [], toggle, 'Whether the API may start, stop and decide runs.'),
  mayWrite: setting('permissions.write_dags', [], toggle, 'Whether the API may change workflows.'),
  certFile: setting('tls.cert_file', ['CERT_FILE'], text, 'The certificate for HTTPS, in PEM.'),
  keyFile: setting('tls.key_file', ['KEY_FILE'], text, 'Its private key.'),
  metrics: setting('metrics', ['SERVER_METRICS'], oneOf('private', 'public'), 'Whether /metrics needs a credential.'),
  webhookBytes: setting('webhooks.max_payload_size', ['WEBHOOKS_MAX_PAYLOAD_SIZE'], bytes, "A webhook's largest body."),
  headless: setting('headless', ['HEADLESS'], toggle, 'Serves the API without Cockpit.'),
};

export function loadServerSettings({ paths }: Settings, host: Variables): ServerSettings {
  const config = readConfigFile(paths.configFile);
  const read = <T>(each: Setting<T>): T | undefined => lookUp(each, host, config);
  const file = (each: Setting<string>): string | undefined => {
    const written = read(each);
    const base = findVariable(host, each.variables) ? undefined : dirname(paths.configFile);
    return written && absolutePath(written, host, base);
  };
  return {
    host: read(serverTable.host) ?? '127.0.0.1',
    port: read(serverTable.port) ?? 8080,
    basePath: read(serverTable.basePath) ?? '',
    publicUrl: read(serverTable.publicUrl) ?? read(oidcTable.clientUrl),
    allowedHosts: read(serverTable.allowedHosts) ?? [],
    allowedOrigins: read(serverTable.origins) ?? [],
    authMode: read(serverTable.authMode) ?? 'builtin',
    basic: { username: read(serverTable.basicName), password: read(serverTable.basicPassword) },
    initialAdmin: { username: read(serverTable.adminName), password: read(serverTable.adminPassword) },
    sessionMs: read(serverTable.sessionMs) ?? 24 * 3_600_000,
    permissions: { run: read(serverTable.mayRun) ?? true, write: read(serverTable.mayWrite) ?? true },
    tls: { certFile: file(serverTable.certFile), keyFile: file(serverTable.keyFile) },
    metricsArePublic: read(serverTable.metrics) === 'public',
    maxWebhookBytes: read(serverTable.webhookBytes) ?? 2 ** 20,
    headless: read(serverTable.headless) ?? false,
  };
}

/** Where a browser finds Cockpit, with no slash at its end. */
export function serverUrl({ publicUrl, host, port, tls, basePath }: ServerSettings): string {
  if (publicUrl) return publicUrl.endsWith(basePath) ? publicUrl : publicUrl + basePath;
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `${tls.certFile ? 'https' : 'http'}://${name}:${port}${basePath}`;
}
