import { chmodSync, statSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { dagList, dagPage } from '../../src/api/schemas/workflows.ts';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const FLOW = 'steps: [{id: a, run: "true"}]\n';
const names = ({ dags }) => dags.map(({ fileName }) => fileName);

test('the list follows the directory, with errors, filters and pages', async ({ box }) => {
  box.workflow(`labels: [team=core]\nschedule: "0 3 * * *"\n${FLOW}`, 'nightly');
  box.workflow('steps: 5', 'broken');
  box.workflow(FLOW, 'twin');
  box.write('home/dags/twin.yml', FLOW);
  box.workflow(FLOW, 'nested/deep');
  symlinkSync(box.write('outside.yaml', FLOW), box.path('home/dags/linked.yaml'));
  const { api } = await serving(box, FLOW);

  const list = dagList.parse(await api.get('/dags'));
  expect(list.dags).toMatchObject([
    { fileName: 'broken', errors: [expect.stringContaining('broken.yaml:1:')] },
    { fileName: 'flow', errors: [], latestDAGRun: { dagRunId: '', statusLabel: 'not_started' } },
    { fileName: 'nightly', dag: { schedule: [{ kind: 'cron', expression: '0 3 * * *' }] } },
  ]);
  expect(list.errors).toEqual([
    expect.stringContaining('dag_discovery.symlinks'),
    expect.stringContaining('duplicate'),
  ]);
  for (const query of ['labels=team', 'name=NIGHT', 'active=true', 'order=desc&perPage=1', 'page=2&perPage=2']) {
    expect(names(await api.get(`/dags?${query}`)), query).toEqual(['nightly']);
  }
  for (const name of ['linked', 'deep', '..%2F..%2Foutside', 'nested%2Fdeep']) {
    expect((await api.send('GET', `/dags/${name}/spec`)).status, name).toBe(404);
  }

  box.write('home/base.yaml', 'labels: [shared]');
  box.workflow(FLOW, 'broken');
  expect(names(await api.get('/dags?labels=shared,!team'))).toEqual(['broken', 'flow']);
});

test('recursive discovery skips hidden directories and workspaces', async ({ box }) => {
  for (const name of ['team/deep', '.git/hidden', 'workspaces/own']) box.workflow(FLOW, name);
  const { api } = await serving(box, undefined, { env: { DAGU_DAG_DISCOVERY_RECURSIVE: 'true' } });
  expect(names(await api.get('/dags'))).toEqual(['deep']);
  await api.post('/dags/deep/start', { dagRunId: 'r' });
  await api.until('succeeded', '/dag-runs/deep/r');
});

test('a save never overwrites a newer file, nor a good one with a broken text', async ({ box }) => {
  const { api } = await serving(box, FLOW);
  const file = 'home/dags/flow.yaml';
  chmodSync(box.path(file), 0o640);
  const save = (spec, version) => api.send('PUT', '/dags/flow/spec', { spec, version });
  const { version } = await api.get('/dags/flow/spec');

  const broken = await save('steps:\n  - run: x\n    colour: red\n', version);
  expect(broken.body).toMatchObject({ saved: false, problems: [{ inSpec: true, line: 3, column: 5 }] });
  expect(box.read(file)).toBe(FLOW);

  const rivals = await Promise.all([save(`# one\n${FLOW}`, version), save(`# two\n${FLOW}`, version)]);
  expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409]);
  const saved = rivals.find(({ status }) => status === 200).body.version;
  expect((await api.get('/dags/flow/spec')).version).toBe(saved);
  expect(statSync(box.path(file)).mode & 0o777).toBe(0o640);

  box.workflow(`# by hand\n${FLOW}`);
  expect((await save(FLOW, saved)).status).toBe(409);
  expect(box.read(file)).toContain('by hand');
});

test('workflows are checked, created, renamed and deleted', async ({ box }) => {
  const { api } = await serving(box);
  const spec = `params: [{name: size, type: integer, default: 3, minimum: 1}]\n${FLOW}`;
  expect(await api.post('/dags/validate', { spec: 'steps: [' })).toMatchObject({
    valid: false,
    problems: [{ line: 1 }],
  });
  expect(await api.post('/dags/validate', { spec })).toMatchObject({ valid: true, errors: [] });

  expect(await api.send('POST', '/dags', { name: 'made', spec })).toMatchObject({
    status: 201,
    body: { name: 'made' },
  });
  expect((await api.send('POST', '/dags', { name: 'made' })).body.code).toBe('already_exists');
  for (const body of [{ name: '../up' }, { name: '.hidden' }, { name: 'bad', spec: 'steps: 5' }]) {
    expect((await api.send('POST', '/dags', body)).status, body.name).toBe(400);
  }
  await api.post('/dags', { name: 'blank' });
  expect((await api.send('POST', '/dags/made/rename', { newFileName: 'blank' })).status).toBe(409);
  await api.post('/dags/made/rename', { newFileName: 'moved' });
  expect(dagPage.parse(await api.get('/dags/moved')).dag.paramDefs).toEqual([
    { name: 'size', type: 'integer', default: 3, minimum: 1, required: false },
  ]);
  expect((await api.send('DELETE', '/dags/blank')).status).toBe(204);
  expect(names(await api.get('/dags'))).toEqual(['moved']);
});
