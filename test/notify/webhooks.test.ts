import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { runs } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';
import { Client, serving, startServer } from '../support/server.ts';

const W = '/dags/flow/webhook';
const IDLE = 'steps: [{run: "true"}]';

const sign = (secret, text) => `sha256=${createHmac('sha256', secret).update(text).digest('hex')}`;

async function withWebhook(box, yaml = IDLE, options = {}) {
  const { api, server } = await serving(box, yaml, options);
  const { token, webhook } = await api.post(W);
  const trigger = (body, headers = {}, caller = server.as(token)) =>
    caller.send('POST', '/webhooks/flow', body, headers);
  const outcome = async (...request) => {
    const { status, body } = await trigger(...request);
    return [status, body.message].filter(Boolean).join(' ');
  };
  return { api, server, token, webhook, trigger, outcome };
}

test('a body reaches steps as data, whatever it holds and however large it is', async ({ box }) => {
  box.env.TOKEN = 'hunter2-secret';
  const flow = `
params: {mode: quick}
secrets: [{name: KEY, provider: env, key: TOKEN}]
webhook: {forward_headers: [X-Event]}
steps:
  - run: |
      printf %s "\${WEBHOOK_PAYLOAD}" > <root>/$DAG_RUN_ID.inserted
      cp "$WEBHOOK_PAYLOAD_FILE" <root>/$DAG_RUN_ID.file
      echo "$mode $WEBHOOK_HEADERS" > <root>/$DAG_RUN_ID.rest
      echo "$WEBHOOK_PAYLOAD_FILE" > <root>/path`;
  const { api, trigger } = await withWebhook(box, flow, { command: 'start-all' });
  const payload = `{"id":12345678901234567890,"title":"$(touch ${box.path('ran')}) \`x\` \${KEY} mode=slow é'"}`;
  const answer = await trigger(`{"dagRunId":"r","payload":${payload}}`, { 'X-Event': 'opened', 'X-Other': 'no' });
  expect(answer).toMatchObject({ status: 200, body: { dagRunId: 'r', dagName: 'flow' } });
  expect((await api.until('succeeded')).triggerType).toBe('webhook');
  expect([box.read('r.inserted'), box.read('r.file'), box.exists('ran')]).toEqual([payload, payload, false]);
  expect(box.read('r.rest')).toBe('quick {"x-event":["opened"]}\n');

  const large = JSON.stringify({ dagRunId: 'large', text: 'ü'.repeat(400_000), quoted: 'hunter2-secret' });
  await trigger(large);
  await api.until('succeeded', '/dag-runs/flow/large');
  expect([box.read('large.file') === large, box.read('large.inserted') === large]).toEqual([true, true]);
  await eventually('the file to be removed', () => !existsSync(box.read('path').trim()));
  expect(box.storedWith('hunter2-secret')).toEqual([]);
  expect(JSON.stringify(await api.get('/dag-runs')).length).toBeLessThan(10_000);
});

test('a repeated delivery starts one run, also through two servers at once', async ({ box }) => {
  const { trigger, token, server } = await withWebhook(box);
  const callers = [server.as(token), (await startServer(box)).as(token)];
  const repeat = (body, headers) =>
    Promise.all(Array.from({ length: 8 }, (_, index) => trigger(body, headers, callers[index % 2])));
  const named = await repeat({ dagRunId: 'pr-12' });
  expect(named.map(({ body }) => body.code ?? body.dagRunId).sort()).toEqual([
    ...Array(7).fill('already_exists'),
    'pr-12',
  ]);
  for (const name of ['X-GitHub-Delivery', 'Idempotency-Key']) {
    const answers = await repeat({}, { [name]: `${name}/1` });
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.dagRunId}`)).size).toBe(1);
    expect(answers.filter(({ body }) => body.duplicate)).toHaveLength(7);
  }
  expect(await runs(box)).toHaveLength(3);
});

test('only its own token opens a webhook, and that is stored hashed', async ({ box }) => {
  const { api, server, token, webhook, outcome } = await withWebhook(box, IDLE, {
    env: { REPRISE_WEBHOOKS_MAX_PAYLOAD_SIZE: '100' },
  });
  expect(webhook).toMatchObject({
    authMode: 'token_only',
    tokenPrefix: token.slice(0, 12),
    url: `${server.url}/api/v1/webhooks/flow`,
  });
  expect(token).toMatch(/^dagu_wh_/);
  expect(box.storedWith(token)).toEqual([]);
  for (const caller of [server.stranger, api])
    expect(await outcome('x'.repeat(200), {}, caller)).toBe('401 invalid webhook token');
  expect((await server.as(token).send('POST', '/webhooks/absent')).status).toBe(401);
  expect((await server.as(token).send('GET', '/dags')).status).toBe(401);
  expect((await (await server.withKey('op', '--role', 'operator')).send('GET', W)).status).toBe(403);
  expect((await api.send('POST', W)).status).toBe(409);

  expect(await outcome('x'.repeat(101))).toMatch(/^413/);
  expect(await outcome('{"a":', { 'Content-Type': 'application/json' })).toMatch(/^400 .*not JSON/);
  expect(await outcome({ dagRunId: '../up' })).toMatch(/^400/);
  expect(await outcome({}, { 'X-Dagu-Profile': 'prod' })).toMatch(/^403 profile/);
  await api.post(`${W}/toggle`, { enabled: false });
  expect(await outcome()).toBe('403 webhook is disabled');
  await api.post(`${W}/toggle`, { enabled: true });
  expect(await runs(box)).toEqual([]);
  expect(await outcome('plain text')).toBe('200');
  expect((await runs(box))[0].params).toMatch(/^WEBHOOK_PAYLOAD="?\{\}/);

  const fresh = server.as((await api.post(`${W}/regenerate`)).token);
  expect([await outcome(), await outcome({}, {}, fresh)]).toEqual(['401 invalid webhook token', '200']);
  await api.ok('DELETE', '/dags/flow');
  box.workflow(IDLE);
  expect(await outcome({}, {}, fresh)).toBe('401 invalid webhook token');
});

test("signatures: Dagu's and GitHub's", async ({ box }) => {
  const { api, server, outcome } = await withWebhook(box);
  const signed = (body, headers) => outcome(body, headers, server.stranger);
  const open = await api.send('POST', `${W}/hmac/enable`, { authMode: 'hmac_only', enforcementMode: 'observe' });
  expect(open.status).toBe(400);
  const { hmacSecret } = await api.post(`${W}/hmac/enable`, { authMode: 'hmac_only' });
  expect([box.storedWith(hmacSecret), JSON.stringify(await api.get('/webhooks')).includes(hmacSecret)]).toEqual([
    [],
    false,
  ]);
  const body = '{ "pr": 12 }';
  const signature = { 'X-Dagu-Signature': sign(hmacSecret, body) };
  expect(await outcome(body)).toBe('401 missing webhook HMAC signature');
  expect(await signed('{"pr":12}', signature)).toBe('401 invalid webhook HMAC signature');
  expect(await signed(body, { ...signature, 'X-Dagu-Profile': 'prod' })).toBe('401 invalid webhook HMAC signature');
  expect(await signed(body, signature)).toBe('200');

  const form = String(new URLSearchParams({ payload: '{"action":"labelled"}' }));
  const github = { 'X-Hub-Signature-256': sign(hmacSecret, form), 'Content-Type': 'application/x-www-form-urlencoded' };
  expect(await signed(form, { ...github, 'X-GitHub-Event': 'ping' })).toBe('204');
  expect(await signed(form, { ...github, 'X-GitHub-Event': 'issues' })).toBe('200');
  expect((await runs(box)).map(({ params }) => /labelled|12/.exec(params)[0])).toEqual(['labelled', '12']);

  await api.post(`${W}/hmac/configure`, { authMode: 'token_and_hmac' });
  expect([await signed(body, signature), await outcome(body, signature)]).toEqual(['401 invalid webhook token', '200']);
  await api.post(`${W}/hmac/regenerate`);
  expect(await outcome(body, signature)).toBe('401 invalid webhook HMAC signature');
  await api.post(`${W}/hmac/configure`, { authMode: 'token_and_hmac', enforcementMode: 'observe' });
  expect(await outcome(body, signature)).toBe('200');
  expect(await api.post(`${W}/hmac/disable`)).toMatchObject({
    authMode: 'token_only',
    hmac: { secretConfigured: false },
  });
});

test('a server that a step starts gives it no token, with logins or without', async ({ box }) => {
  const key = (await box.succeeds(['keys', 'create', 'admin', '--role', 'admin'])).stdout.trim();
  box.workflow(`
type: graph
steps:
  - {id: closed, run: "reprise server --port 0 > <root>/closed"}
  - {id: open, run: "REPRISE_AUTH_MODE=none reprise server --port 0 > <root>/open"}`);
  box.spawn(['start', 'flow']);
  const urlIn = (name) => eventually(name, () => /listening on (\S+)\n/.exec(box.read(name))?.[1]);
  const closed = new Client(await urlIn('closed'), { Authorization: `Bearer ${key}` });
  expect(await closed.send('POST', W)).toMatchObject({
    status: 403,
    body: { message: expect.stringContaining('a step') },
  });
  const open = new Client(await urlIn('open'));
  expect([(await open.send('POST', W)).status, (await open.send('POST', '/webhooks/flow')).status]).toEqual([401, 404]);
});
