import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';

const held = 'steps:\n  - run: touch <root>/began; while test ! -e <root>/go; do sleep 0.05; done\n';

test('ps lists a live run, whose file rm refuses to delete, and not one whose process has died', async ({ box }) => {
  box.workflow(held);
  const { child, ended } = box.spawn(['start', '-r', 'night-1', 'flow']);
  await eventually('the step', () => box.exists('began'));
  expect((await box.succeeds(['ps', '-d', 'flow', '-r', 'ght'])).stdout).toMatch(
    /^DAG +RUN_ID +ATTEMPT +STARTED +GROUP +FRESH\nflow +night-1 +1 +\d{4}-\S+Z +flow +yes\n$/,
  );
  expect((await box.succeeds(['ps', '-d', 'other'])).stdout).toBe('No running processes\n');
  expect((await box.fails(['rm', '-d', '-H', '-f', 'flow'])).stderr).toContain(
    'cannot delete definition: flow:night-1',
  );
  expect(box.exists('home/dags/flow.yaml')).toBe(true);
  child.kill('SIGKILL');
  box.write('go', '');
  await ended;
  expect((await box.succeeds(['ps', '-q'])).stdout).toBe('');
});

test('rm deletes runs and the file, only with consent', async ({ box }) => {
  await box.start('steps:\n  - run: "true"\n');
  const rm = async (flags, input) => (await box.succeeds(['rm', ...flags, 'flow'], { input })).stdout;
  const file = box.path('home/dags/flow.yaml');
  expect(await rm(['-H', '-d', '-q'])).toMatch(/1 run\(s\).*flow\.yaml\.\nContinue\?.*Cancelled\.\n$/);
  expect(await rm(['-H', '-d', '-f', '--dry-run'])).toContain(`  - r\nDry run: Would delete the file ${file}\n`);
  expect(await rm(['-H', '-f', '-t', '1h'])).toBe('No runs to delete for DAG "flow"\n');
  expect(await rm(['-H', '-d'], 'y\n')).toContain(
    'Successfully removed 1 run(s) for DAG "flow"\nSuccessfully deleted DAG definition "flow"\n',
  );
  expect(box.exists('home/dags/flow.yaml')).toBe(false);
  expect(await box.status()).toBeUndefined();
});

test('rm deletes a broken workflow, but no file that is not a workflow', async ({ box }) => {
  box.workflow('steps: [');
  box.write('home/base.yaml', 'env: {A: b}');
  box.write('Makefile', 'all:\n');
  box.write('compose.yaml', 'services: {}\n');
  for (const [flags, message] of [
    [['flow'], 'at least one of --history'],
    [['-d', '-t', '1d', 'flow'], 'requires --history'],
    [['-H', '-t', '', 'flow'], 'invalid --older-than value'],
    [['-d', 'Makefile'], 'names no workflow file'],
    [['-d', 'compose.yaml'], 'services'],
    [['-d', 'flow.yaml'], 'names no workflow file'],
    [['-d', 'home/base.yaml'], 'names no workflow file'],
  ])
    expect((await box.fails(['rm', '-f', ...flags])).stderr).toContain(message);
  await box.succeeds(['rm', '-d', '-f', 'flow']);
  expect(['Makefile', 'compose.yaml', 'home/dags/flow.yaml'].filter((name) => box.exists(name))).toHaveLength(2);
});

test('rm never reaches a namesake of the workflow that was meant', async ({ box }) => {
  const steps = 'steps: [{ run: "true" }]';
  const [shop, till] = ['shop', 'till'].map((dir) => ({
    cwd: box.repository({ [`.reprise/workflows/${dir}.yaml`]: steps }, dir),
  }));
  box.workflow(steps, 'shop');
  box.workflow(`name: named\n${steps}`, 'file');
  box.workflow(`name: file\n${steps}`, 'other');
  box.write('home/config.yaml', `repositories: [${till.cwd}]`);
  for (const [name, options] of [['shop', shop], ['till', till], ['file'], ['other']])
    await box.succeeds(['start', '-r', `of-${name}`, name], options);
  const listed = async (...args) => (await box.succeeds(['rm', '--dry-run', ...args], shop)).stdout;
  const refusal = async (...args) => (await box.fails(['rm', '-f', ...args], shop)).stderr;

  expect(await listed('-H', '-d', 'file')).toMatch(/1 run.*\n {2}- of-file\n.*file\.yaml\n$/);
  expect(await refusal('-H', './shop.yaml')).toContain('no such file');
  for (const flag of ['-H', '-d']) expect(await refusal(flag, 'till')).toContain('of another repository');
  expect(await listed('-H', '-d', 'till@till')).toContain(`"till" of ${till.cwd},`);
  await box.succeeds(['rm', '-d', '-f', 'shop'], shop);
  expect(await refusal('-H', '-d', 'shop')).toContain('shop in shop has no file');
  expect(box.exists('home/dags/shop.yaml')).toBe(true);
});

test('rm keeps a run that awaits a retry and its unlanded work, and names an opened workspace', async ({ box }) => {
  await box.start(`
workspace: { repo: "${box.repository({ 'app.txt': 'one\n' })}" }
sandbox: false
retry_policy: { limit: 1, interval_sec: 3600 }
steps: [{ run: "echo two > app.txt; false" }]`);
  expect((await box.succeeds(['rm', '-H', '-f', 'flow'])).stderr).toContain('flow:r is left alone');
  await box.succeeds(['stop', 'flow:r']);
  const opened = (await box.succeeds(['open', 'flow:r'])).stdout.trim();
  expect((await box.succeeds(['rm', '-H', 'flow'], { input: 'y\n' })).stdout).toContain(`any edits in ${opened}.`);
  expect([await box.status(), box.sh('git -C repo show reprise/flow/r:app.txt')]).toEqual([undefined, 'two']);
});

test('config prints paths, and never the address of the database', async ({ box }) => {
  const env = { REPRISE_DATABASE_URL: 'postgres://me:hunter2@127.0.0.1:1/runs' };
  const { stdout } = await box.succeeds(['config'], { env });
  expect(stdout).toMatch(new RegExp(`^DAGs directory: +${box.home}/dags$`, 'm'));
  expect(stdout).toMatch(/^DAG runs: +PostgreSQL$/m);
  expect(stdout).not.toContain('hunter2');
});

test('example lists each example with a summary, and prints one that loads', async ({ box }) => {
  const files = readdirSync(join(import.meta.dirname, '../../examples')).filter((name) => !name.includes('.test.'));
  const rows = (await box.succeeds(['example'])).stdout.trim().split('\n').slice(1);
  expect(rows.map((row) => `${/^\d+ +(\S+) +[A-Z].+\.$/.exec(row)?.[1]}.yaml`).sort()).toEqual(files.sort());
  box.write('mine.yaml', (await box.succeeds(['example', '1'])).stdout);
  await box.succeeds(['validate', 'mine.yaml']);
  expect((await box.fails(['example', '0'])).stderr).toContain('invalid example ID');
});
