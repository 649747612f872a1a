import { expect, it } from 'vitest';
import { inheritedVariables, toolchainVariables } from './inherited.ts';
import { loadSettings } from './load-settings.ts';
import { scratch, variables } from './scratch.fixture.ts';

function inherits(name, passthrough = {}) {
  const settings = loadSettings({ home: scratch() }, variables(passthrough));
  return inheritedVariables(variables({ [name]: 'x' }), settings).has(name);
}

it.each([
  ...['PATH', 'HOME', 'XDG_STATE_HOME', 'DOCKER_HOST', 'LC_ALL', 'KUBERNETES_SERVICE_HOST', 'DAG_OF_MINE'],
  ...['DAGU_GITHUB_TOKEN', 'DAGU_AUTHOR', 'DAGU_AUTH_MODE', 'REPRISE_TZ', 'DAGU_SECRETS_VAULT_ADDRESS'],
])('passes %s', (name) => expect(inherits(name)).toBe(true));

it.each([
  ...['OPENAI_API_KEY', 'HTTPS_PROXY', 'VAULT_TOKEN', 'path', '_DAGU_INTERNAL_X'],
  ...['DAGU_AUTH_BASIC_PASSWORD', 'REPRISE_AUTH_TOKEN_SECRET', 'DAGU_SECRETS_VAULT_TOKEN', 'REPRISE_DATABASE_URL'],
  ...['DAG_NAME', 'DAG_RUN_ID', 'DAG_RUN_STATUS', 'DAGU_OUTPUT_FILE', 'DAG_PARAMS_JSON', 'DAGU_PARAMS_JSON'],
  ...['DAG_PUSHBACK', 'DAG_PUSHBACK_ITERATION', 'DAG_PUSHBACK_PREVIOUS_STDOUT_FILE', 'DAG_WAITING_STEPS'],
])('withholds %s', (name) => expect(inherits(name)).toBe(false));

it.each([
  ['TEAM', { DAGU_ENV_PASSTHROUGH: 'TEAM' }, true],
  ['TEAM_HOME', { DAGU_ENV_PASSTHROUGH: 'TEAM' }, false],
  ['TEAM_HOME', { DAGU_ENV_PASSTHROUGH_PREFIXES: 'TEAM_' }, true],
  ['OTHER', { DAGU_ENV_PASSTHROUGH_PREFIXES: 'TEAM_,' }, false],
  ['REPRISE_DATABASE_URL', { DAGU_ENV_PASSTHROUGH: 'REPRISE_DATABASE_URL' }, true],
  ['REPRISE_DATABASE_URL', { DAGU_ENV_PASSTHROUGH_PREFIXES: 'REPRISE_' }, false],
  ['_DAGU_INTERNAL_X', { DAGU_ENV_PASSTHROUGH: '_DAGU_INTERNAL_X' }, false],
  ['DAG_RUN_ID', { DAGU_ENV_PASSTHROUGH: 'DAG_RUN_ID' }, false],
])('decides %s under %j', (name, passthrough, expected) => expect(inherits(name, passthrough)).toBe(expected));

it('leads a step to the home in use, whatever the shell said', () => {
  const home = scratch();
  const host = variables({ REPRISE_HOME: 'elsewhere' });
  const settings = loadSettings({ home }, host);
  expect(loadSettings({}, inheritedVariables(host, settings)).paths).toEqual(settings.paths);
});

it("gives a workspace the toolchains' settings, and no registry's login", () => {
  const settings = { RUSTUP_HOME: '/opt/rust', https_proxy: 'http://proxy:3128', GOPROXY: 'https://go.example.com' };
  const logins = { NPM_TOKEN: 'x', PIP_INDEX_URL: 'https://token@pip.example.com/simple' };
  expect(Object.fromEntries(toolchainVariables(new Map(Object.entries({ ...settings, ...logins }))))).toEqual(settings);
});
