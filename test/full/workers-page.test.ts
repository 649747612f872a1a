import { afterAll, expect } from 'vitest';
import { expectAccessible, HOSTILE, openCockpit, PHONE, test } from '../support/browser.ts';
import { Machines } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

test('the page shows who runs what, and what nobody may run', async ({ page, onTestFinished }) => {
  const machines = await Machines.create(postgres);
  onTestFinished(() => machines.close());
  const { desk } = machines;
  desk.workflow('worker_selector: {os: linux}\nsteps: [{run: sleep 600}]');
  await desk.succeeds(['enqueue', '--run-id', 'lonely', '--worker-label', 'os=mac', 'flow']);
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const url = await openCockpit(desk, page);
  await page.getByRole('link', { name: 'Workers' }).click();
  await page.getByText('No worker is up', { exact: true }).waitFor();

  await machines.worker('alpha', ['-l', `os=linux,note=${HOSTILE}`, '-m', '3']);
  await page.getByRole('row', { name: /alpha.*os=linux.*1 of 3/ }).waitFor({ timeout: 60_000 });
  await page.getByText('no worker with the labels os=mac is up').waitFor();
  await expectAccessible(page);
  const metrics = await page.evaluate(`fetch('${url}/api/v1/metrics').then((answer) => answer.text())`);
  expect(metrics).toContain('dagu_workers_registered 1\n');
  expect(metrics).toContain('reprise_worker_active_runs{worker_id="alpha"} 1\n');
  await page.getByRole('link', { name: 'flow r', exact: true }).click();
  expect(page.url()).toContain('/dag-runs/flow/r');
  expect(await page.getByTitle('Latest worker').innerText()).toContain('alpha');
  await page.setViewportSize(PHONE);
  const links = page.getByRole('navigation', { name: 'Main' });
  expect(await links.evaluate((nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);
});

test('a run whose machine is gone is moved from the page', async ({ page, onTestFinished }) => {
  const machines = await Machines.create(postgres);
  onTestFinished(() => machines.close());
  const { desk } = machines;
  const first = await machines.worker('a', ['-l', 'os=linux', '--worker.filesystem', 'old-disk']);
  await desk.start(`type: chain
worker_selector: {os: linux}
working_dir: <root>
steps: [{run: say first}, {id: look, action: human.task, with: {prompt: Well?}}, {run: say second}]`);
  await Promise.all([first.stop(), ...['b', 'c'].map((name) => machines.worker(name, ['-l', 'os=linux']))]);
  await desk.succeeds(desk.decision('complete', 'look'));
  await openCockpit(desk, page);
  await page.getByRole('link', { name: 'Workers' }).click();
  await page.getByRole('button', { name: 'Move' }).click();
  await page.getByText('Nothing is copied from old-disk').waitFor();
  await page.getByLabel('Worker', { exact: true }).selectOption('c');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Move run' }).click();
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['a first', 'c second']);
});
