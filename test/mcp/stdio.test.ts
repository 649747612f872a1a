import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { crash, held, startHeld } from '../crash/support.ts';
import { eventually, test } from '../support/sandbox.ts';
import { overStdio, REVIEW, RUN } from './client.ts';

for (const [how, end] of [
  ['closes', ({ client }) => client.close()],
  ['kills', ({ transport }) => process.kill(transport.pid, 'SIGKILL')],
]) {
  test(`a run goes on to its end after the client ${how} the server`, async ({ box }) => {
    box.workflow(`type: chain
steps:
  - run: echo first >> <root>/said; until test -e <root>/go; do sleep 0.1; done
  - run: echo second >> <root>/said`);
    const mcp = await overStdio(box);
    await mcp.execute({ action: 'start', ...RUN });
    await eventually('the first step', () => box.exists('said'));
    const closed = new Promise((resolve) => Object.assign(mcp.client, { onclose: resolve }));
    await end(mcp);
    await closed;
    box.write('go', '');
    await box.settles();
    expect([(await box.status()).status, box.lines('said')]).toEqual(['succeeded', ['first', 'second']]);
  });
}

const opening = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'sh', version: '1' } },
  },
  { method: 'notifications/initialized' },
];
const lines = (messages) => messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');

test('standard output has only the protocol, and bad settings are told on standard error', async ({ box }) => {
  const { stdout } = await box.succeeds(['mcp'], { input: `not json\n${lines(opening)}` });
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { serverInfo: { name: 'dagu' } } });
  writeFileSync(box.path('home/config.yaml'), 'port: [');
  expect(await box.fails(['mcp'], { input: '' })).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('config.yaml'),
  });
});

test("a coding agent's decision is refused and recorded", async ({ box }) => {
  await box.start(REVIEW);
  const approve = { name: 'dagu_execute', arguments: { action: 'approve', ...RUN, stepName: 'review' } };
  box.write('requests', lines([...opening, { id: 2, method: 'tools/call', params: approve }]));
  box.program(
    'eager',
    '{ cat <root>/requests; until grep -qs structuredContent <root>/answers; do sleep 0.1; done; } | reprise mcp > <root>/answers',
  );
  box.workflow(
    'harnesses: {eager: {binary: eager}}\nsteps: [{action: harness.run, with: {provider: eager, prompt: Go.}}]',
    'other',
  );
  await box.succeeds(['start', 'other']);
  expect(JSON.parse(box.lines('answers')[1]).result.structuredContent).toMatchObject({
    code: 'unauthorized',
    message: expect.stringContaining('a coding agent'),
  });
  expect((await box.succeeds(['status', 'flow'])).stdout).toMatch(/refused/);
  expect((await box.status()).status).toBe('waiting');
});

test('a run whose process has died is marked wherever its status is given', async ({ box }) => {
  await crash(await startHeld(box, `steps: [{run: "${held}"}]`));
  const mcp = await overStdio(box);
  const run = await mcp.read({ target: 'run', ...RUN });
  const { stepLogs } = await mcp.read({ target: 'run_logs', ...RUN });
  const { items } = await mcp.read({ target: 'runs' });
  for (const each of [run, run.steps[0], stepLogs[0], items[0]]) expect(each.interrupted).toBe(true);
});
