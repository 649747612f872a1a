import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { oneStep, reviewed } from './workflows.ts';

const ids = async (box, ...flags) =>
  JSON.parse((await box.succeeds(['history', '-f', 'json', ...flags])).stdout).map(({ dagRunId }) => dagRunId);

test('history filters', async ({ box }) => {
  box.workflow(oneStep);
  box.workflow('steps: [{run: "false"}]', 'broken');
  await box.succeeds(['start', '-r', 'one', '--labels', 'Team=Core,nightly', 'flow']);
  await box.succeeds(['start', '-r', 'two', '--labels', 'team=web', 'flow']);
  await box.fails(['start', '-r', 'three', 'broken']);
  const cases = [
    [[], 'three two one'],
    [['flow', '--last', '1h'], 'two one'],
    [['--status', 'FAILURE,cancelled'], 'three'],
    [['--run-id', 'w'], 'two'],
    [['--labels', 'team,!night*'], 'two'],
    [['--labels', 'team=c?re', '-l', '1'], 'one'],
    [['--from', '2001-01-01', '-l', '2'], 'three two'],
    [['--to', '2001-01-01T10:00:00+02:00'], ''],
  ];
  for (const [flags, wanted] of cases) expect((await ids(box, ...flags)).join(' '), flags.join(' ')).toBe(wanted);
});

test('history formats, in which no cell is a formula', async ({ box }) => {
  const header = 'DAG NAME,RUN ID,STATUS,STARTED (UTC),DURATION,PARAMS\n';
  const none = await box.succeeds(['history', '-f', 'csv']);
  expect(none).toMatchObject({ stdout: header, stderr: 'No DAG runs found matching the specified filters.\n' });

  box.workflow(`params: [{note: ""}]\n${oneStep}`);
  await box.succeeds(['start', '--run-id=-A1', 'flow', '--', `note=a, ${'b'.repeat(50)}`]);
  const { stdout } = await box.succeeds(['history', '-f', 'csv']);
  expect(stdout).toMatch(/\nflow,'-A1,Succeeded,[\d-]{10} [\d:]{8},[^,]+,"note=""a, b{28}\.\.\."\n$/);
  expect((await box.succeeds(['history'])).stdout).toMatch(/^DAG NAME {2}RUN ID {2}STATUS.*\nflow {6}-A1 {5}Succeeded/);
});

test('an old run is listed by default only while it has not finished', async ({ box }) => {
  const clock = box.write('past.cjs', 'const now = Date.now; Date.now = () => now() - 40 * 86_400_000;');
  const past = { env: { NODE_OPTIONS: `--require ${clock}` } };
  await box.start(reviewed, [], past);
  box.workflow(oneStep, 'other');
  await box.succeeds(['start', '-r', 'done', 'other'], past);
  expect(await ids(box)).toEqual(['r']);
  expect(await ids(box, '--last', '6w')).toEqual(['done', 'r']);
});

test('cleanup deletes finished runs, and only with consent', async ({ box }) => {
  await box.start(reviewed);
  box.workflow(oneStep);
  await box.succeeds(['start', '-r', 'done', 'flow']);
  const cleanup = async (flags, input) => (await box.succeeds(['cleanup', ...flags, 'flow'], { input })).stdout;
  expect(await cleanup(['-q'])).toMatch(/Continue\?.*Cancelled\.\n$/);
  expect(await cleanup([], 'n\n')).toContain('Cancelled.');
  expect(await cleanup(['--dry-run', '-y'])).toContain('- done');
  expect(await cleanup(['--retention-days', '1', '-y'])).toBe('No runs to delete for DAG "flow"\n');
  expect(await cleanup([], 'y\n')).toContain('Successfully removed 1 run(s) for DAG "flow"');
  expect(await ids(box)).toEqual(['r']);
});
