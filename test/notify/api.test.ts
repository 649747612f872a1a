import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { mailServer } from '../../src/actions/mail/smtp.fixture.ts';
import { LOCAL, receiver } from '../../src/notify/receiver.fixture.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { arrived, configure, drained, eventsAt, hook, REVIEW } from './channels.ts';

const CHANNELS = '/notification-channels';
const GLOBAL = '/notification-routes/global';

const webhookAt = (url, rest = {}) => ({ name: 'Team', type: 'webhook', webhook: { url, ...LOCAL, ...rest } });

test("a channel's secrets are encrypted, never returned, and kept by an edit that sends them nowhere new", async ({
  box,
}) => {
  const [team, other] = [await receiver(), await receiver()];
  const { api, server } = await serving(box, REVIEW);
  const created = await api.post(
    CHANNELS,
    webhookAt(`${team.url}/t0ken-path`, { headers: { 'X-Key': 't0ken-header' } }),
  );
  const path = `${CHANNELS}/${created.id}`;
  expect(created.webhook).toEqual({
    ...LOCAL,
    urlConfigured: true,
    headersConfigured: true,
    hmacSecretConfigured: false,
  });
  await api.ok('PUT', path, { ...created, name: 'Renamed' });
  expect(await api.post(`${path}/test`)).toMatchObject({ name: 'Renamed', delivered: true });
  expect(team.requests).toMatchObject([{ path: '/t0ken-path', headers: { 'x-key': 't0ken-header' } }]);
  expect(await api.send('PUT', path, webhookAt(other.url))).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('give headers again') },
  });
  expect(JSON.stringify(await api.get(CHANNELS)) + server.output.stderr).not.toContain('t0ken');
  expect(box.storedWith('t0ken')).toEqual([]);

  const key = box.read('home/reprise/data/encryption.key');
  rmSync(box.path('home/reprise/data/encryption.key'));
  expect((await api.get(path)).health).toMatchObject({
    failing: true,
    error: expect.stringContaining('cannot be decrypted'),
  });
  await api.ok('PUT', GLOBAL, { routes: [{ channelId: created.id }] });
  server.child.kill('SIGKILL');
  await box.succeeds(['start', 'flow'], { env: { REPRISE_ENCRYPTION_KEY: key } });
  expect(team.requests).toHaveLength(2);
});

test('rules choose by scope, follow a renamed workflow, and link to the server', async ({ box }) => {
  const [all, own] = [await receiver(), await receiver()];
  configure(box, { all: hook(all.url) });
  const { api, server } = await serving(box, REVIEW);
  const { id } = await api.post(CHANNELS, webhookAt(own.url));
  await api.ok('PUT', '/dags/flow/notifications', { routes: [{ channelId: id, events: ['dag.run.waiting'] }] });
  await api.post('/dags/flow/rename', { newFileName: 'moved' });
  await box.succeeds(['start', '--run-id', 'r', '--name', 'alias', 'moved']);
  expect((await arrived(own, 1))[0].runUrl).toBe(`${server.url}/dag-runs/alias/r`);
  expect((await api.post('/dags/moved/notifications/test')).results).toEqual([
    { channelId: id, name: 'Team', delivered: true },
  ]);

  await api.ok('DELETE', `${CHANNELS}/${id}`);
  expect(await api.get('/dags/moved/notifications')).toMatchObject({ configured: false, routes: [] });
  await api.post('/dags/moved/start', { dagRunId: 'wider' });
  await arrived(all, 1);
  await api.ok('PUT', '/dags/moved/notifications', { routes: [] });
  await api.post('/dags/moved/start', { dagRunId: 'silent' });
  await api.until('waiting', '/dag-runs/moved/silent');
  await drained(box);
  await api.ok('DELETE', '/dags/moved/notifications');
  await api.post('/dags/moved/start', { dagRunId: 'global' });
  expect((await arrived(all, 2)).map(({ dagRunId }) => dagRunId)).toEqual(['wider', 'global']);
});

test('a failing channel shows to every role, and its messages can be retried or discarded', async ({ box }) => {
  const [down, gone] = [await receiver(() => [429, { 'retry-after': '600' }]), await receiver(() => 404)];
  configure(box, { down: hook(down.url), gone: hook(gone.url) });
  const { api, server } = await serving(box, REVIEW);
  const operator = await server.withKey('op', '--role', 'operator');
  await api.run('waiting');
  const { failing } = await eventually('both to fail', async () => {
    const report = await operator.get('/notification-health');
    return report.failing.length === 2 && report;
  });
  expect(failing[0]).toMatchObject({ name: 'down', pending: 1, error: expect.stringContaining('HTTP 429') });
  expect(Date.parse(failing[0].retryAt) - Date.parse(failing[0].failedAt)).toBe(600_000);
  for (const path of [CHANNELS, GLOBAL, '/notification-settings'])
    expect((await operator.send('GET', path)).status).toBe(403);

  down.answer = () => 200;
  await api.post(`${CHANNELS}/config:down/retry`);
  expect(await api.ok('DELETE', `${CHANNELS}/config:gone/pending`)).toEqual({ discarded: 1 });
  await drained(box);
  expect(eventsAt(down)).toHaveLength(1);
  expect(await api.get('/notification-health')).toEqual({ failing: [], problems: [] });
});

test('bad settings are refused with the reason, and the mail server keeps its password to itself', async ({ box }) => {
  const mail = await mailServer({ password: 'mail-passw0rd' });
  configure(box, { fixed: hook((await receiver()).url) });
  const { api } = await serving(box, REVIEW);
  const refusal = async (method, path, body) => {
    const { status, body: error } = await api.send(method, path, body);
    return `${status} ${error.message}`;
  };
  const creating = (type, settings) => refusal('POST', CHANNELS, { name: 'x', type, [type]: settings });
  expect(await creating('pigeon', {})).toMatch(/^400 type must be one of slack/);
  expect(await creating('slack', {})).toBe('400 slack.webhookUrl is required');
  expect(await creating('teams', { webhookUrl: 'http://127.0.0.1/x' })).toMatch(/^400 .*allowInsecureHttp/);
  expect(await creating('telegram', { botToken: '1:a', chatId: '1', topicId: 0 })).toBe(
    '400 telegram.topicId must be >= 1',
  );
  expect(await creating('email', { to: ['nobody'] })).toBe('400 "nobody" is not a mail address');
  expect(await creating('email', { constructor: 'x' })).toMatch(/^400 .*no setting "constructor"/);
  expect(await refusal('PUT', GLOBAL, { routes: [{ channelId: 'none' }] })).toMatch(
    /^400 there is no notification channel/,
  );
  expect(await refusal('DELETE', `${CHANNELS}/config:fixed`)).toMatch(/^409 .*config.yaml/);
  expect(await refusal('PUT', '/dags/absent/notifications', { routes: [] })).toMatch(/^404/);

  const { id } = await api.post(CHANNELS, { name: 'Mail', type: 'email', email: { to: ['dev@example.test'] } });
  expect((await api.post(`${CHANNELS}/${id}/test`)).error).toMatch(/no mail server/);
  const smtp = { host: '127.0.0.1', port: mail.port, username: 'bot', from: 'bot@example.test' };
  const saved = await api.ok('PUT', '/notification-settings', { smtp: { ...smtp, password: 'mail-passw0rd' } });
  expect(saved.smtp).toEqual({ ...smtp, port: String(mail.port), source: 'api', passwordConfigured: true });
  await api.ok('PUT', '/notification-settings', saved);
  expect(await refusal('PUT', '/notification-settings', { smtp: { ...smtp, host: 'localhost' } })).toMatch(
    /password again/,
  );
  expect((await api.post(`${CHANNELS}/${id}/test`)).delivered).toBe(true);
  expect([mail.mails[0].user, box.storedWith('mail-passw0rd')]).toEqual(['bot', []]);
});
