import { expect } from 'vitest';
import { test } from './support/sandbox.ts';
import { serving } from './support/server.ts';

const MISTAKEN = `labels: ["team=\${params.team}"]
max_active_runs: 1
steps:
  - {id: scan, command: touch <root>/ran, preconditions: [{condition: "$(echo yes)", expected: "yes"}]}
`;

test('validate, start and the API give the same warnings, and start leaves out old spellings', async ({ box }) => {
  const { api } = await serving(box, MISTAKEN);
  const { warnings } = await api.post('/dags/validate', { spec: MISTAKEN, name: 'flow' });
  expect(warnings.map(({ field }) => field)).toEqual([
    'steps[0].command',
    'labels[0]',
    'steps[0].preconditions[0].condition',
    'max_active_runs',
  ]);
  const validated = await box.succeeds(['validate', 'flow']);
  const started = await box.succeeds(['start', 'flow']);
  const shownBy = ({ stderr }) => warnings.map(({ message }) => stderr.includes(message));
  expect(shownBy(validated)).toEqual([true, true, true, true]);
  expect(shownBy(started)).toEqual([false, true, true, true]);
});

test.for(['enqueue', 'dry'])('%s warns too, of a child in another file as well', async (command, { box }) => {
  box.write('home/dags/child.yaml', 'group: ${TEAM}\nsteps: [{run: "true"}]');
  box.workflow('steps: [{action: dag.run, with: {dag: child}}]');
  expect((await box.succeeds([command, 'flow'])).stderr).toMatch(/child\.yaml:1:\d+: .*\$\{TEAM} stays as written/);
});

test('--default-working-dir gives an agent somewhere to work', async ({ box }) => {
  box.workflow('steps: [{action: harness.run, with: {provider: claude, prompt: p}}]');
  expect((await box.succeeds(['validate', 'flow'])).stderr).toContain('no explicit working_dir');
  expect((await box.succeeds(['validate', '--default-working-dir', '.', 'flow'])).stderr).toBe('');
  expect((await box.succeeds(['enqueue', 'flow'])).stderr).toContain('no explicit working_dir');
  expect((await box.succeeds(['enqueue', '--default-working-dir', '.', 'flow'])).stderr).not.toContain('working_dir');
});

test.for([
  ['backfill', 'ls'],
  ['worker', '--agent'],
])("Dagu's %s %s is refused by name", async (args, { box }) =>
  expect((await box.fails(args)).stderr).toContain('unsupported'),
);
