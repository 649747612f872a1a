import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from './support/sandbox.ts';
import { serving } from './support/server.ts';

const database = 'home/reprise/data/reprise.db';
const asks = '{id: ask, action: human.task, with: {prompt: Go?}}';

test.for([
  ['removed', `rm <root>/${database}*`],
  ['left without its log', `rm <root>/${database}-wal`],
  ['replaced', `cp <root>/${database} <root>/copy && mv <root>/copy <root>/${database}`],
])('a run whose store is %s fails, and starts no further step', async ([, harm], { box }) => {
  const { code, stdout, stderr } = await box.start(
    `type: chain\nsteps: [{run: "${harm}"}, {run: touch <root>/later}, ${asks}]`,
  );
  expect(code).toBe(1);
  expect(stderr).toMatch(/reprise\.db(-wal)? was removed or replaced while it was open/);
  expect(stdout + stderr).not.toMatch(/waiting|trying again/i);
  expect(box.exists('later')).toBe(false);
});

test('a server whose store is removed acknowledges no decision', async ({ box }) => {
  const { api } = await serving(box, `steps: [${asks}]`);
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  box.remove(database);
  const { status } = await api.send('POST', '/dag-runs/flow/r/human-tasks/ask/complete', {});
  expect(status).toBeGreaterThanOrEqual(500);
});

test.for([
  ['ends with its step', 'true'],
  ['outlives its command', '(until [ -e <root>/go ]; do sleep 0.05; done) &'],
])('a keeper that %s writes nothing in the home once the run is at rest', async ([, run], { box }) => {
  const contents = () => readdirSync(box.home, { recursive: true }).sort();
  expect((await box.start(`steps: [{run: "${run}"}]`)).code).toBe(0);
  const atReturn = contents();
  box.write('go', '');
  await box.settles();
  expect(contents()).toEqual(atReturn);
  // Its note for whoever adopts a run would have made this, whether before the first look or after.
  expect(box.exists('home/reprise/data/keepers')).toBe(false);
});

test.for([
  ['a folder of a checkout', 'repo/.reprise', '.reprise/'],
  ['the checkout itself', 'repo', ''],
  ['a link into a checkout', 'link', '.reprise/'],
])('a home that is %s keeps its runs out of git, and hides nothing else', async ([, home, prefix], { box }) => {
  const cwd = box.repository({ 'app.txt': 'one' });
  box.write(`repo/${prefix}logs/mine/notes.txt`, '');
  box.write(
    `repo/${prefix}dags/flow.yaml`,
    'artifacts: {enabled: true}\nsteps: [{run: echo made | tee "$DAG_RUN_ARTIFACTS_DIR/report.txt"}]',
  );
  symlinkSync(box.path('repo', prefix), box.path('link'));
  await box.succeeds(['start', 'flow'], { env: { REPRISE_HOME: box.path(home) } });
  const untracked = execFileSync('git', ['ls-files', '--others', '--exclude-standard'], { cwd, env: box.env });
  expect(String(untracked)).toBe(`${prefix}dags/flow.yaml\n${prefix}logs/mine/notes.txt\n`);
});
