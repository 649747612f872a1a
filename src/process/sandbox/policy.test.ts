import { expect, test } from 'vitest';
import { allowsHost, parseHost } from '../../values/hosts.ts';
import { withoutTokens } from './home-paths.ts';
import { policyFor } from './policy.ts';
import { effectiveRules, ruleFor } from './resolve-rules.ts';
import { seatbeltProfile } from './seatbelt-profile.ts';

const run = '/home/u/.reprise/data/runs/r';
const facts = {
  host: { HOME: '/home/u', XDG_CONFIG_HOME: '/xdg', KUBECONFIG: '/k/a:/k/b' },
  env: { PATH: '/usr/bin:/home/u/.docker/bin', ANTHROPIC_BASE_URL: 'http://localhost:4000' },
  cwd: `${run}/checkout/lib`,
  workingDir: `${run}/checkout`,
  write: [],
  read: ['/home/u/.aws'],
  reprise: { dataDir: '/home/u/.reprise/data', paths: ['/home/u/.reprise'] },
  run: { logDirs: ['/home/u/.reprise/logs/r'], cacheDir: `${run}/cache`, stateDir: `${run}/state` },
  workspace: { path: `${run}/checkout`, borrowed: ['/src/shop/.git/objects'], userCheckouts: ['/src/shop'] },
};

function rulesOf(changes = {}) {
  const { rules } = policyFor({ ...facts, ...changes });
  return effectiveRules(rules.toSorted((a, b) => a.path.length - b.path.length));
}

test.for([
  [`${run}/checkout/README.md`, 'write'],
  [`${run}/checkout/.git/index`, 'write'],
  [`${run}/checkout/.git/config`, 'read'],
  [`${run}/git/HEAD`, 'hidden'],
  ['/home/u/.reprise/logs/r/a.out', 'visible'],
  ['/home/u/.reprise/logs/r2/a.out', 'hidden'],
  ['/src/shop/.env', 'hidden'],
  ['/src/shop/.git/objects/pack', 'visible'],
  ['/home/u/.docker/config.json', 'hidden'],
  ['/home/u/.docker/bin/docker', 'visible'],
  ['/home/u/.aws/config', undefined],
  ['/xdg/gh/hosts.yml', 'hidden'],
  ['/home/u/.config/gh/hosts.yml', 'hidden'],
  ['/home/u/.config/tea/config.yml', 'hidden'],
  ['/k/b', 'hidden'],
])('%s is %s', ([path, access]) => {
  expect(ruleFor(path, rulesOf())?.access).toBe(access);
});

test("a critic's copy is writable, and the workspace is not", () => {
  const rules = rulesOf({ cwd: `${run}/copy` });
  expect([`${run}/copy/a`, `${run}/checkout/a`].map((path) => ruleFor(path, rules).access)).toEqual([
    'write',
    'hidden',
  ]);
});

test('the home cannot be the working directory', () => {
  expect(() => policyFor({ ...facts, cwd: '/home' })).toThrow('set working_dir');
});

test('an agent reaches its own service, and a check does not', () => {
  const reaches = (agent, host, port) => allowsHost(policyFor({ ...facts, agent, network: [] }).network, host, port);
  expect([reaches('claude', 'api.anthropic.com', 443), reaches('claude', '127.0.0.1', 4000)]).toEqual([true, true]);
  expect([reaches('claude', 'api.openai.com', 443), reaches(undefined, '127.0.0.1', 4000)]).toEqual([false, false]);
});

test.for([
  ['*.GitHub.com', 'api.github.com', 443, true],
  ['*.github.com', 'github.com', 443, false],
  ['*.github.com', 'notgithub.com', 443, false],
  ['example.com:8443', 'example.com', 443, false],
  ['*', 'localhost', 8080, false],
  ['localhost:5432', '[::1]', 5432, true],
])('%s, for %s:%s, is %s', ([entry, host, port, isAllowed]) => {
  expect(allowsHost([parseHost(entry)], host, port)).toBe(isAllowed);
});

test.for([
  ['registry=https://a.test/\r\n//a.test/:_authToken=t\r\n_auth = t\r\n', 'registry=https://a.test/\r\n'],
  ['npmScopes:\n  a:\n    npmAuthToken: t\n', 'npmScopes:\n  a:\n'],
  ['index-url = https://me:t@a.test/simple', 'index-url = https://a.test/simple'],
  ['[user]\n email = me@a.test\n[http]\n extraHeader = Authorization: t', '[user]\n email = me@a.test\n[http]'],
  ['[commit]\n\tgpgSign = true\n', '[commit]\n'],
  ['BUNDLE_GEMS__A__COM: "me:t"\nBUNDLE_JOBS: "4"', 'BUNDLE_JOBS: "4"'],
])('settings lose their tokens: %j', ([text, shown]) => {
  expect(withoutTokens(text)).toBe(shown);
});

test("Seatbelt's profile quotes paths, puts the deeper rule last, and keeps the server out", () => {
  const rules = rulesOf({ write: ['/a "b"'] });
  const lines = seatbeltProfile({ rules, socketDirs: [], ports: [3128], serverPort: 8080 }).split('\n');
  const at = (verb, path) => lines.indexOf(`(${verb} file-read-data file-read-xattr (subpath "${path}"))`);
  expect(at('deny', '/src/shop')).toBeGreaterThan(0);
  expect(at('allow', '/src/shop/.git/objects')).toBeGreaterThan(at('deny', '/src/shop'));
  expect(lines).toContain('(allow file-write* (subpath "/a \\"b\\""))');
  expect(lines.slice(-2)).toEqual([
    '(allow network-outbound (remote ip "localhost:3128"))',
    '(deny network-outbound (remote ip "localhost:8080"))',
  ]);
});
