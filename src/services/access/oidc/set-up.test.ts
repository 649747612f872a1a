import { expect, test, vi } from 'vitest';
import { loadSettings } from '../../../settings/load-settings.ts';
import { scratch, variables } from '../../../settings/scratch.fixture.ts';
import { loadServerSettings } from '../../../settings/server-settings.ts';
import { setRole } from '../users.ts';
import { checkedOidcSettings } from './set-up.ts';

const OIDC = {
  issuer: 'https://id.example.com',
  client_id: 'id',
  client_secret: 'hush-hush',
  client_url: 'https://runs.example.com',
  allowed_domains: ['example.com'],
};

function hostWith(config, env = {}) {
  const home = scratch({ 'config.yaml': JSON.stringify(config) });
  const host = variables({ HOME: home, REPRISE_HOME: home, ...env });
  return { variables: host, settings: loadSettings({}, host) };
}

async function load(oidc, env = {}) {
  const host = hostWith({ auth: { oidc } }, env);
  return checkedOidcSettings({ host }, loadServerSettings(host.settings, host.variables));
}

test('it is off unless a key is set', async () => {
  expect(await load({ issuer: '', role_mapping: null })).toBeUndefined();
});

test('variables win, and groups keep their case and dots', async () => {
  const written = { ...OIDC, scopes: ['profile groups'], role_mapping: { group_mappings: { 'Site.Ops': 'admin' } } };
  const oidc = await load(written, { DAGU_AUTH_OIDC_WHITELIST: 'a@example.net, b@example.net' });
  expect(oidc.scopes).toEqual(['openid', 'email', 'profile', 'groups']);
  expect(oidc.rules.addresses).toEqual(['a@example.net', 'b@example.net']);
  expect([...oidc.rules.groupRoles]).toEqual([['Site.Ops', 'admin']]);
  const { rules } = await load(written, { REPRISE_AUTH_OIDC_GROUP_MAPPINGS: '{"Dev": "developer"}' });
  expect([...rules.groupRoles]).toEqual([['Dev', 'developer']]);
});

test('a role is changed from a terminal that lacks the client secret, unless a login would undo that', async () => {
  const credentials = { list: async () => [{ id: 'u', identity: {} }], change: vi.fn() };
  const change = (role_mapping) => {
    const host = hostWith({ auth: { oidc: { ...OIDC, client_secret: undefined, role_mapping } } });
    return setRole({ host, store: { credentials, run: async () => undefined } }, 'a@example.com', 'admin');
  };
  await expect(change({})).rejects.toThrow('would undo this');
  await change({ skip_org_role_sync: true });
  expect(credentials.change.mock.calls).toEqual([['u', { role: 'admin' }]]);
});

test.each([
  [{ client_secret: null }, {}, 'needs auth.oidc.client_secret'],
  [{ client_id: 12 }, {}, 'client_id must be a string; put it in quotes'],
  [{ client_url: null }, {}, 'needs public_url'],
  [{}, { REPRISE_PUBLIC_URL: 'https://other.example.com' }, 'different addresses'],
  [{ issuer: 'http://localhost.example.com' }, {}, 'issuer must be an https URL'],
  [{ allowed_domains: [] }, {}, 'admits nobody'],
  [{ allowed_domains: ['*.example.com'] }, {}, 'allowed_domains[0] must be exact domains'],
  [{ whitelist: ['example.com'] }, {}, 'whitelist[0] must be whole email addresses'],
  [{ allowed_domain: 'example.com' }, {}, 'config.yaml:1: auth.oidc.allowed_domain is not a setting'],
  [{ role_mapping: { workspace_mappings: {} } }, {}, 'workspace_mappings is unsupported'],
  [{}, { DAGU_AUTH_OIDC_WORKSPACE_MAPPINGS: '{}' }, 'DAGU_AUTH_OIDC_WORKSPACE_MAPPINGS is unsupported'],
  [{ role_mapping: { default_workspace_access: 'none' } }, {}, 'default_workspace_access must be all'],
  [{ role_mapping: { group_mappings: { Ops: 'boss' } } }, {}, 'group_mappings.Ops must be viewer or'],
  [{ role_mapping: { role_attribute_path: 'if .a' } }, {}, 'role_attribute_path: jq: invalid program'],
  [{}, { REPRISE_AUTH_MODE: 'none' }, 'needs auth.mode "builtin"'],
  [{}, { REPRISE_HEADLESS: 'true' }, 'needs Cockpit'],
])('%j with %j is refused', async (change, env, message) => {
  await expect(load({ ...OIDC, ...change }, env)).rejects.toThrow(message);
});
