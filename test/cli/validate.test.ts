import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { oneStep } from './workflows.ts';

const misspelt = 'steps:\n  - run: echo\n    depnds: []\n';

test('a file is silent when valid, and its faults have a place', async ({ box }) => {
  box.workflow('steps:\n  - run: echo ${env.LATER}\n');
  box.write('flow/notes.txt', 'A directory of the same name does not hide the workflow.');
  expect(await box.succeeds(['validate', 'flow'])).toMatchObject({ stdout: '', stderr: '' });
  expect((await box.succeeds(['validate', '--show-unresolved', 'flow'])).stderr).toContain('unknown_env_binding');
  box.workflow(misspelt);
  const { stdout, stderr } = await box.fails(['validate', 'flow']);
  expect(stdout).toBe('');
  expect(stderr).toMatch(/Validation failed for flow\n- .*flow\.yaml:3:5: .*depends/);
  expect(box.exists('home/reprise')).toBe(false);
});

test('a directory gets a verdict for each file', async ({ box }) => {
  box.write('all/good.yaml', oneStep);
  box.write('all/.github/ci.yml', 'on: push');
  expect((await box.succeeds(['validate', 'all'])).stdout).toContain('1 ok, 0 invalid, 0 unsupported');
  box.write('all/team/typo.yml', misspelt);
  box.write('all/boxed.yaml', `kubernetes: {namespace: a}\n${oneStep}`);
  box.write('all/latin.yaml', Buffer.from([0xe9, 0x3a]));
  const { stdout } = await box.fails(['validate', 'all']);
  expect(stdout).toMatch(/^unsupported boxed\.yaml: needs kubernetes\n/);
  expect(stdout).toMatch(/\nok +good\.yaml\ninvalid +latin\.yaml\n.*UTF-8\ninvalid +team\/typo\.yml\n {2}- .*depnds/);
});
