import { expect } from 'vitest';
import { overHttp } from '../mcp/client.ts';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const STEPS = 'steps: [{ run: "true" }]\n';
const TWIN = `# A copy.\r\nname: nightly\r\n${STEPS}`;
const CLASH = 'the workflow in first.yaml is already named "nightly"';

test("no way of saving gives a workflow another's name", async ({ box }) => {
  box.workflow(`name: nightly\n${STEPS}`, 'first');
  const { server, api } = await serving(box, STEPS);
  const problems = [{ line: 2, field: 'name', message: CLASH }];
  expect(await api.ok('PUT', '/dags/flow/spec', { spec: TWIN })).toMatchObject({ saved: false, problems });
  expect(await api.post('/dags/validate', { name: 'flow', spec: TWIN })).toMatchObject({ valid: false, problems });
  for (const [path, body] of [
    ['/dags', { name: 'second', spec: TWIN }],
    ['/dags', { name: 'nightly' }],
    ['/dags/flow/rename', { newFileName: 'nightly' }],
  ]) {
    expect((await api.send('POST', path, body)).body.message).toContain(CLASH);
  }
  const mcp = await overHttp(await server.withKey('chat', '--role', 'developer'));
  const refused = await mcp.change({ mode: 'apply', name: 'flow', spec: TWIN });
  expect(refused).toMatchObject({ applied: false, errors: [expect.stringContaining(CLASH)] });
  await mcp.refuses('change', [
    [{ type: 'rename_dag', name: 'flow', newName: 'nightly' }, 'invalid_tool_input', 'newName'],
  ]);

  expect((await api.ok('PUT', '/dags/first/spec', { spec: TWIN })).saved).toBe(true);
  expect((await api.post('/dags/validate', { spec: TWIN })).valid).toBe(true);
  await api.post('/dags/first/rename', { newFileName: 'nightly' });
  const { dags, errors } = await api.get('/dags');
  expect([dags.map(({ fileName }) => fileName), errors]).toEqual([['flow', 'nightly'], []]);
  expect(box.read('home/dags/flow.yaml')).toBe(STEPS);
});

test('of two workflows that are created at once with one name, one is refused', async ({ box }) => {
  const { api } = await serving(box);
  const answers = await Promise.all(['a', 'b'].map((name) => api.send('POST', '/dags', { name, spec: TWIN })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 400]);
});
