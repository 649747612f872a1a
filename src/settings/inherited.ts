import { resolve } from 'node:path';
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

/** Only the engine's own credentials are withheld. A variable such as `DAGU_GITHUB_TOKEN` is meant for steps. */
const CREDENTIAL =
  /^(DAGU|REPRISE)_(AUTH(?!_MODE$|OR)|BASICAUTH_|SECRETS_(?!VAULT_ADDRESS$)|DATABASE_URL$|ENCRYPTION_KEY$|FORGE_WEBHOOK_SECRET$|KEY_FILE$|LICENSE(_KEY)?$|PEER_|TUNNEL_|GITSYNC_AUTH_)/;

const SERVER_SECRET = /^(DAGU|REPRISE)_AUTH_OIDC_CLIENT_SECRET$/;

/** Sets aside what only the server may read, since root `env`, `eval` and `secrets` see all the other variables. */
export function withoutServerSecrets(all: Variables): { variables: Variables; serverSecrets: Variables } {
  return {
    variables: new Map([...all].filter(([name]) => !SERVER_SECRET.test(name))),
    serverSecrets: new Map([...all].filter(([name]) => SERVER_SECRET.test(name))),
  };
}

/** The host variables that steps get, with the locator, so that a `reprise` in a step finds this same home. */
export function inheritedVariables(host: Variables, settings: Settings): Map<string, string> {
  const prefixes = [...PREFIXES, ...settings.envPassthroughPrefixes];
  const channelVariables = notificationVariables(settings.notifications);
  const isInherited = (name: string): boolean => {
    // A managed variable on the host belongs to an outer run, whose step started this process.
    if (name.startsWith('_DAGU_INTERNAL_') || isManagedVariable(name)) return false;
    if (NAMES.includes(name) || settings.envPassthrough.includes(name)) return true;
    return (
      prefixes.some((prefix) => name.startsWith(prefix)) && !CREDENTIAL.test(name) && !channelVariables.includes(name)
    );
  };
  return new Map([...[...host].filter(([name]) => isInherited(name)), ...Object.entries(settings.locator)]);
}

const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'];

const NETWORK_NAMES = [
  ...PROXIES,
  ...PROXIES.map((name) => name.toLowerCase()),
  ...['NODE_USE_ENV_PROXY', 'NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'SSL_CERT_FILE', 'SSL_CERT_DIR'],
  ...['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'AWS_CA_BUNDLE', 'CODEX_CA_CERTIFICATE'],
];

/** Settings only. A key or a token reaches an agent when the workflow sends it. */
const AGENT_NAMES = new Set([
  ...NETWORK_NAMES,
  // A login that is kept in the desktop's keyring is reached through these.
  ...['DBUS_SESSION_BUS_ADDRESS', 'XDG_RUNTIME_DIR', 'LOGNAME'],
  // Where each CLI keeps its login and settings.
  ...['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'CODEX_SQLITE_HOME', 'COPILOT_HOME', 'GH_CONFIG_DIR', 'CURSOR_CONFIG_DIR'],
  ...['GEMINI_CLI_HOME', 'GEMINI_CLI_SYSTEM_SETTINGS_PATH', 'QWEN_HOME', 'QWEN_CODE_SYSTEM_SETTINGS_PATH'],
  ...['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR', 'PI_CODING_AGENT_DIR', 'AMP_SETTINGS_FILE', 'GOOSE_PATH_ROOT'],
  ...['CLINE_DIR', 'CLINE_DATA_DIR', 'FACTORY_HOME_OVERRIDE', 'KIRO_HOME', 'DSH_HOME', 'AIDER_ENV_FILE'],
  // Which service it talks to, and which model it asks for.
  ...['ANTHROPIC_BASE_URL', 'ANTHROPIC_MODEL', 'CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX'],
  ...['CLAUDE_CODE_CLIENT_CERT', 'CLAUDE_CODE_CLIENT_KEY', 'ANTHROPIC_VERTEX_PROJECT_ID', 'CLOUD_ML_REGION'],
  ...['AWS_PROFILE', 'AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_CONFIG_FILE', 'CLOUDSDK_CONFIG'],
  ...['OPENAI_BASE_URL', 'OPENAI_API_BASE', 'OPENAI_MODEL', 'OLLAMA_HOST', 'OLLAMA_API_BASE', 'AIDER_MODEL'],
  ...['GOOGLE_GEMINI_BASE_URL', 'GEMINI_MODEL', 'GOOGLE_GENAI_USE_VERTEXAI', 'GOOGLE_GENAI_USE_GCA'],
  ...['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION', 'GOOSE_PROVIDER', 'GOOSE_MODEL', 'AMP_URL', 'PI_OFFLINE'],
  ...['GH_HOST', 'COPILOT_MODEL', 'COPILOT_OFFLINE', 'COPILOT_PROVIDER_BASE_URL', 'COPILOT_PROVIDER_TYPE'],
]);

/** The host variables that coding agents get besides those of every step, so that they work as in the user's shell. */
export function agentVariables(host: Variables): Variables {
  return new Map([...host].filter(([name]) => AGENT_NAMES.has(name)));
}

const TOOLCHAIN_NAMES = new Set([
  ...NETWORK_NAMES,
  // Where a toolchain is installed, and which version its shims choose.
  ...['CARGO_HOME', 'RUSTUP_HOME', 'RUSTUP_TOOLCHAIN', 'GOROOT', 'GOPATH', 'GOMODCACHE', 'GOTOOLCHAIN', 'JAVA_HOME'],
  ...['PYENV_ROOT', 'PYENV_VERSION', 'VOLTA_HOME', 'PNPM_HOME', 'COREPACK_HOME', 'ASDF_DATA_DIR', 'MISE_DATA_DIR'],
  // Where its packages come from.
  ...[
    'NPM_CONFIG_REGISTRY',
    'npm_config_registry',
    'PIP_INDEX_URL',
    'PIP_EXTRA_INDEX_URL',
    'PIP_FIND_LINKS',
    'PIP_CERT',
  ],
  ...['UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'UV_NATIVE_TLS', 'GOPROXY', 'GOPRIVATE', 'GONOSUMDB', 'GOSUMDB'],
]);

/** What the steps of a workspace get too, so that a project installs and builds as it does in the user's shell. */
export function toolchainVariables(host: Variables): Variables {
  // A registry's URL may hold a login, which code that an agent wrote must not get. Agents have the proxy's anyway.
  const hasLogin = (name: string, value: string): boolean =>
    !NETWORK_NAMES.includes(name) && /:\/\/[^/\s]*@/.test(value);
  return new Map([...host].filter(([name, value]) => TOOLCHAIN_NAMES.has(name) && !hasLogin(name, value)));
}

/** OpenTelemetry's standard variables, with their paths made absolute, since another process reads the files. */
export function otelVariables(host: Variables, cwd: string): Variables {
  const isPath = (name: string): boolean => /_(CERTIFICATE|CLIENT_KEY)$/.test(name);
  const set = [...host].filter(([name, value]) => name.startsWith('OTEL_') && value !== '');
  return new Map(set.map(([name, value]) => [name, isPath(name) ? resolve(cwd, value) : value]));
}
