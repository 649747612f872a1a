import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { variables } from '../../settings/scratch.fixture.ts';
import { Failure } from '../../values/failure.ts';
import { readVaultSecret } from './vault.ts';

const TOKEN = 'hunter2-token';

async function vault(routes = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    const [status, body, headers] = routes[request.url] ?? [404, '{"errors":[]}'];
    if (status) response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { address: `http://127.0.0.1:${server.address().port}`, requests };
}

function read(key, { options, settings = {}, host, deadlineMs }) {
  const source = { name: 'S', provider: 'vault', key, options: variables(options) };
  return readVaultSecret(source, { host: variables(host), settings: { vault: settings } }, deadlineMs);
}

async function expectFailure(reading, fragment) {
  const error = await reading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Failure);
  expect(error.message).toContain(fragment);
  expect(error.message).not.toContain('hunter2');
}

const routes = {
  '/v1/kv/app': [200, '{"data":{"pass":"one","port":5432,"id":12345678901234567890}}'],
  '/v1/kv/data/app': [200, '{"data":{"data":{"pass":"two"},"metadata":{}}}'],
  '/v1/plain': [200, '{"data":{"value":"three"}}'],
  '/v1/a%3Fb%20c': [200, '{"data":{"k":"four"}}'],
  '/v1/moved': [307, '', { location: '/v1/plain' }],
  '/v1/loop': [307, '', { location: '/v1/loop' }],
  '/v1/denied': [403, `{"errors":["${TOKEN}"]}`],
  '/v1/sealed': [503, TOKEN],
  '/v1/garbled': [200, 'hunter2'],
  '/v1/silent': [],
};

it.each([
  ['kv/app/pass', {}, 'one'],
  ['/kv/app/', { field: 'port' }, '5432'],
  ['kv/data/app/pass', {}, 'two'],
  ['kv/app/id', {}, '12345678901234567890'],
  ['plain', {}, 'three'],
  ['a?b c/k', {}, 'four'],
  ['moved', {}, 'three'],
])('reads %s with %j', async (key, options, value) => {
  const { address } = await vault(routes);
  expect(await read(key, { options, settings: { address: `${address}/`, token: TOKEN } })).toBe(value);
});

it.each([
  ['kv/gone/pass', 'path "kv/gone" not found'],
  ['kv/app/constructor', 'field "constructor" not found'],
  ['denied', 'denied the token'],
  ['sealed', 'HTTP 503'],
  ['garbled', 'not a Vault secret'],
  ['loop', 'redirected more than 5 times'],
])('explains %s', async (key, fragment) => {
  const { address } = await vault(routes);
  await expectFailure(read(key, { settings: { address, token: TOKEN } }), fragment);
});

it('ranks options over settings over VAULT_ variables', async () => {
  const [a, b, c] = [await vault(routes), await vault(routes), await vault(routes)];
  const options = { vault_address: a.address, vault_token: 'a' };
  const settings = { address: b.address, token: 'b' };
  const host = { VAULT_ADDR: c.address, VAULT_TOKEN: 'c\n', VAULT_NAMESPACE: 'team' };
  for (const from of [{ options, settings, host }, { settings, host }, { host }]) await read('plain', from);
  expect([a, b, c].map(({ requests }) => requests.map((headers) => headers['x-vault-token']))).toEqual([
    ['a'],
    ['b'],
    ['c'],
  ]);
  expect(c.requests[0]['x-vault-namespace']).toBe('team');
});

it('takes the token to no other origin', async () => {
  const other = await vault(routes);
  const { address } = await vault({ '/v1/plain': [307, '', { location: `${other.address}/v1/plain` }] });
  await expectFailure(read('plain', { settings: { address, token: TOKEN } }), `redirected to ${other.address}`);
  expect(other.requests).toEqual([]);
});

it('gives up at the deadline, and says when it cannot connect', async () => {
  const { address } = await vault(routes);
  await expectFailure(read('silent', { settings: { address, token: TOKEN }, deadlineMs: 50 }), 'did not answer within');
  const secure = address.replace('http', 'https');
  await expectFailure(
    read('plain', { settings: { address: secure, token: TOKEN } }),
    `cannot reach Vault at ${secure}`,
  );
});

it('sends nothing without a usable address and token', async () => {
  const { address, requests } = await vault(routes);
  for (const [settings, fragment] of [
    [{ token: TOKEN }, 'no Vault address'],
    [{ address }, 'no Vault token'],
    [{ address: 'hunter2', token: TOKEN }, 'must be an http or https URL'],
    [{ address: address.replace('//', '//me:hunter2@'), token: TOKEN }, 'no user name or password'],
    [{ address, token: 'hunter2\nx' }, 'unprintable character'],
  ]) {
    await expectFailure(read('plain', { settings }), fragment);
  }
  expect(requests).toEqual([]);
});
