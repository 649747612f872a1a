import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const FLOW = 'steps: [{ run: echo ran >> <root>/tally }]';

async function post(api, path, body, key = 'once') {
  const answer = await api.send('POST', path, body, { 'Idempotency-Key': key });
  expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
  return answer.body;
}

test('requests with one key make one run, at once or later, and another key or body makes another', async ({ box }) => {
  const { api } = await serving(box, FLOW);
  const start = (body = {}, key = undefined) => post(api, '/dags/flow/start', body, key);
  const [first, ...repeats] = await Promise.all([start(), start(), start()]);
  await api.until('succeeded', `/dag-runs/flow/${first.dagRunId}`);
  repeats.push(await start(), await post(api, '/dags/flow/enqueue', {}));
  expect(repeats).toEqual([first, first, first, first]);
  expect(box.lines('tally')).toEqual(['ran']);

  const again = () => post(api, `/dag-runs/flow/${first.dagRunId}/reschedule`, {});
  expect(await again()).toEqual(await again());
  await start({}, 'other');
  await start({ params: 'A=1' });
  expect((await api.get('/dag-runs')).dagRuns).toHaveLength(4);
});

test('a key does not hide the refusal of a singleton', async ({ box }) => {
  const { api } = await serving(box, FLOW);
  const body = { singleton: true };
  const first = await post(api, '/dags/flow/enqueue', body);
  expect(await post(api, '/dags/flow/enqueue', body)).toEqual(first);
  expect((await api.send('POST', '/dags/flow/enqueue', body, { 'Idempotency-Key': 'other' })).status).toBe(409);
});

test('a repeat makes no second channel or workflow, and overwrites no workflow', async ({ box }) => {
  const { api } = await serving(box, FLOW);
  const channel = { name: 'Ops', type: 'webhook', webhook: { url: 'https://hooks.example.com/ops' } };
  await Promise.all([1, 2].map(() => post(api, '/notification-channels', channel)));
  await post(api, '/notification-channels', { ...channel, name: 'Operations' });
  expect((await api.get('/notification-channels')).channels.map(({ name }) => name)).toEqual(['Operations']);

  const created = await Promise.all([1, 2].map(() => post(api, '/dags', { name: 'fix.yaml' })));
  expect(created).toEqual([{ name: 'fix' }, { name: 'fix' }]);
  expect((await api.send('POST', '/dags', { name: 'fix' })).status).toBe(409);
  expect((await api.send('POST', '/dags', { name: 'flow' }, { 'Idempotency-Key': 'once' })).status).toBe(409);
});
