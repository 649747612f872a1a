import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { overHttp, REVIEW, RUN, WAIT } from './client.ts';

const SPEC = 'steps: [{run: "true"}]';

async function post(url, headers, body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}') {
  const accepts = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
  const response = await fetch(url, { method: 'POST', headers: { ...accepts, ...headers }, body });
  const { code, error } = await response.json();
  return [response.status, code ?? error?.code];
}

test('a credential is checked first, for its surface, and never taken from the query', async ({ box }) => {
  const server = await startServer(box);
  const url = `${server.url}/mcp`;
  const [chat, script] = await Promise.all([
    server.withKey('chat', '--surface', 'mcp'),
    server.withKey('script', '--surface', 'rest_api'),
  ]);
  const other = await server.withKey('other');
  const mcp = await overHttp(chat);
  const session = { 'Mcp-Session-Id': mcp.transport.sessionId };

  for (const [request, answer] of [
    [
      [url, chat.headers],
      [200, undefined],
    ],
    [
      [url, { ...chat.headers, ...session }],
      [200, undefined],
    ],
    [
      [url, {}],
      [401, 'unauthenticated'],
    ],
    [
      [url, session],
      [401, 'unauthenticated'],
    ],
    [
      [url, { Authorization: 'Bearer wrong' }],
      [401, 'unauthenticated'],
    ],
    [
      [`${url}?token=${chat.headers.Authorization.slice(7)}`, {}],
      [401, 'unauthenticated'],
    ],
    [
      [url, script.headers],
      [403, 'invalid_api_key_surface'],
    ],
    [
      [url, { ...chat.headers, Origin: 'https://elsewhere.example' }],
      [403, 'forbidden'],
    ],
    [
      [url, { ...other.headers, ...session }],
      [404, -32001],
    ],
    [
      [url, chat.headers, '{'],
      [400, -32700],
    ],
  ]) {
    expect.soft(await post(...request), JSON.stringify(request)).toEqual(answer);
  }
  expect((await chat.send('GET', '/dags')).status).toBe(403);

  const listener = await (await overHttp(chat, 2026)).subscribe('dagu://runs/flow/r');
  await box.succeeds(['keys', 'revoke', 'chat']);
  expect(await listener.closed).toBe('remote');
  expect(await post(url, { ...chat.headers, ...session })).toEqual([401, 'unauthenticated']);
});

test('each operation needs the role that it needs in the API', async ({ box }) => {
  await box.start(REVIEW);
  const server = await startServer(box);
  const roles = ['viewer', 'operator', 'developer'];
  const clients = await Promise.all(roles.map(async (role) => overHttp(await server.withKey(role, '--role', role))));

  for (const [least, tool, input] of [
    ['viewer', 'read', { target: 'diff', ...RUN, stepName: 'review' }],
    ['operator', 'execute', { action: 'push_back', ...RUN, stepName: 'review', inputs: { feedback: 'no' }, ...WAIT }],
    ['operator', 'execute', { action: 'stop', ...RUN, ...WAIT }],
    ['operator', 'execute', { action: 'retry', ...RUN }],
    ['operator', 'execute', { action: 'start', name: 'flow' }],
    ['operator', 'execute', { action: 'enqueue', name: 'flow' }],
    ['developer', 'execute', { action: 'start', name: 'flow', spec: SPEC }],
    ['developer', 'change', { name: 'new', spec: SPEC }],
    ['developer', 'change', { name: 'new', spec: SPEC, mode: 'apply' }],
    ['developer', 'change', { name: 'new', type: 'delete_dag', mode: 'apply' }],
  ]) {
    const rank = roles.indexOf(least);
    if (rank > 0) await clients[rank - 1].refuses(tool, [[input, 'unauthorized']]);
    const { isError, content } = await clients[rank].call(tool, input);
    expect(isError, content[0].text).toBeFalsy();
  }
});

test("the base path, basic logins and the server's permissions hold", async ({ box }) => {
  box.workflow(REVIEW);
  box.write(
    'home/config.yaml',
    'base_path: /tools\npermissions: {write_dags: false}\nauth: {mode: basic, basic: {username: me, password: open-sesame}}',
  );
  const url = `${new URL((await startServer(box)).url).origin}/tools`;
  expect(await post(`${url}/mcp`, {})).toEqual([401, 'unauthenticated']);
  const mcp = await overHttp({ url, headers: { Authorization: `Basic ${btoa('me:open-sesame')}` } });
  await mcp.refuses('change', [[{ name: 'new', spec: SPEC, mode: 'apply' }, 'unauthorized']]);
  await mcp.refuses('execute', [[{ action: 'start', name: 'new', spec: SPEC }, 'unauthorized']]);

  const [dropped, kept] = ['dagu://runs/flow/latest', 'dagu://runs/flow/r'];
  for (const uri of [dropped, kept]) await mcp.subscribe(uri);
  await mcp.client.unsubscribeResource({ uri: dropped });
  await mcp.execute({ action: 'start', ...RUN });
  await eventually('news of a run that began after the subscription', () => mcp.updates.length > 0);
  expect(mcp.updates).toEqual([kept]);
});
