import { expect } from 'vitest';
import { receiver } from '../../../src/notify/receiver.fixture.ts';
import { inScreenWords } from '../../../web/src/format/messages.ts';
import { arrived } from '../../notify/channels.ts';
import { asIfServedBefore } from '../../scheduler/scheduler.ts';
import { expectAccessible, openCockpit, PHONE, test } from '../../support/browser.ts';
import { Client } from '../../support/server.ts';

const STEPS = 'steps:\n  - id: greet\n    run: echo hello\n';
const REVIEW = 'steps:\n  - { id: look, action: human.task, with: { prompt: Ready? } }\n';

const button = (within, name) => within.getByRole('button', { name, exact: true });

async function open(box, page, options = {}) {
  const url = await openCockpit(box, page, options);
  page.on('dialog', (dialog) => dialog.accept());
  const key = (await box.succeeds(['keys', 'create', 'test', '--role', 'developer'])).stdout.trim();
  return { url, api: new Client(url, { Authorization: `Bearer ${key}` }) };
}

async function type(page, text) {
  await page.getByRole('textbox', { name: 'Workflow YAML' }).press('ControlOrMeta+End');
  await page.keyboard.insertText(text);
}

function addChannel(api, name, url) {
  const webhook = { url, allowInsecureHttp: true, allowPrivateNetwork: true };
  return api.post('/notification-channels', { name, type: 'webhook', webhook });
}

test('a schedule that cannot make its run says why, and lists the slots that it skipped', async ({ box, page }) => {
  const params = 'params: [{ name: ZONE, type: string, required: true }]\n';
  box.workflow(`schedule: "* * * * *"\n${params}${STEPS}`, 'needy');
  box.workflow(`schedule: [{ expression: "@yearly", params: { ZONE: eu } }]\n${params}${STEPS}`, 'sound');
  for (const file of ['one', 'two']) box.workflow(`name: twin\nschedule: "* * * * *"\n${STEPS}`, file);
  const url = await openCockpit(box, page, { command: 'server' });
  await page.goto(`${url}/dags`);
  await page.getByRole('row', { name: /needy Schedule cannot run.*"ZONE" is required/ }).waitFor();
  await page.getByRole('row', { name: /sound Schedule cannot run.*no scheduler is running/ }).waitFor();
  expect(await page.getByRole('table').innerText()).not.toMatch(/Next|<string>/);

  await page.getByRole('link', { name: 'one', exact: true }).click();
  await page.getByText('cannot start its next run: the workflow in two.yaml is already named "twin"').waitFor();
  expect(await page.getByText('· next').count()).toBe(0);

  await asIfServedBefore(box);
  box.spawn(['scheduler'], { env: { REPRISE_SCHEDULER_PORT: '0' } });
  await page.goto(`${url}/dags/needy/schedule`);
  await page.getByRole('row', { name: /Skipped.*"ZONE" is required but missing; give it a default/ }).waitFor();
  await expectAccessible(page);
  await page.goto(`${url}/dags/sound`);
  await page.getByText('· next').waitFor();
  expect(await page.getByText('cannot start').count()).toBe(0);
});

test('the editor warns of what validate does, and vouches only for text that was checked', async ({ box, page }) => {
  box.workflow(`name: taken\n${STEPS}`, 'other');
  box.workflow('steps:\n  - id: old\n    command: echo hi\n  - run: echo ${steps.nowhere.outputs.x}\n');
  const printed = (await box.succeeds(['validate', 'flow'])).stderr.trim().split('\n');
  const { url } = await open(box, page);
  await page.goto(`${url}/dags/flow/spec`);
  const problems = page.getByRole('region', { name: 'Problems' });
  await problems.getByText(`This workflow loads, with ${printed.length} warnings`).waitFor();
  const shown = await problems.locator('button .verbatim').allInnerTexts();
  expect(printed.map(inScreenWords)).toEqual(shown.map((message) => expect.stringContaining(message)));

  await page.route('**/dags/validate', (route) => route.abort());
  await type(page, 'name: taken');
  await problems.getByText('This text could not be checked').waitFor();
  expect(await problems.innerText()).not.toContain('loads');
  await expectAccessible(page);
  await page.unroute('**/dags/validate');
  await button(page, 'Check again').click();
  await problems.getByRole('button', { name: /Line 5.*other\.yaml is already named "taken"/s }).waitFor();
  await button(page, 'Save').click();
  await page.getByText(/Not saved\. Line 5.*: the workflow in other\.yaml/).waitFor();
  await type(page, '\nbogus: 1');
  await button(page, 'Save').click();
  await page.getByText('Not saved. Line 6 · bogus: "bogus" is not a known key').waitFor();
  expect(box.read('home/dags/flow.yaml')).not.toContain('taken');

  await button(page, 'Start').click();
  await page.getByRole('dialog').getByText('This run uses the saved definition').waitFor();
});

test('Start stops speaking of unsaved edits once they are saved', async ({ box, page }) => {
  box.workflow(STEPS);
  const { url } = await open(box, page);
  await page.goto(`${url}/dags/flow/spec`);
  await type(page, '# mine');
  await button(page, 'Start').click();
  const warning = page.getByRole('dialog').getByText('Your edits are not saved');
  await warning.waitFor();
  await page.keyboard.press('Control+s');
  await expect.poll(() => box.read('home/dags/flow.yaml')).toContain('# mine');
  await warning.waitFor({ state: 'detached' });
  await button(page, 'Start run').waitFor();
});

test('a failed test marks its channel, and its workflow is heard again when it is deleted', async ({ box, page }) => {
  const [team, everyone] = [await receiver(), await receiver()];
  team.answer = () => [500, {}, 'down'];
  box.workflow(REVIEW);
  const { url, api } = await open(box, page);
  for (const [path, name, to] of [
    ['/dags/flow/notifications', 'Team', team],
    ['/notification-routes/global', 'Everyone', everyone],
  ]) {
    await api.ok('PUT', path, { routes: [{ channelId: (await addChannel(api, name, to.url)).id }] });
  }
  await page.goto(`${url}/notifications`);
  const channel = page.getByRole('region', { name: 'Channels' }).getByRole('listitem').filter({ hasText: 'Team' });
  await button(channel, 'Send test').click();
  await channel.getByText('The test failed').waitFor();
  await page.reload();
  await channel.getByText('Failing').waitFor();

  await button(page, 'Delete Team').click();
  await page.getByText('Workflow flow has no other channel, so it will follow the wider rules').waitFor();
  await button(page.getByRole('dialog'), 'Delete').click();
  await channel.waitFor({ state: 'detached' });
  await api.run('waiting');
  await arrived(everyone, 1);
});

test('a workflow is renamed with what belongs to it, and deleted without its runs', async ({ box, page }) => {
  box.workflow(`schedule: "@yearly"\n${REVIEW}`);
  box.workflow(STEPS, 'taken');
  const { url, api } = await open(box, page);
  await api.run('waiting');
  await api.post('/dags/flow/suspend', { suspend: true });
  await api.ok('PUT', '/dags/flow/notifications', { routes: [] });
  const hook = new Client(url, { Authorization: `Bearer ${(await api.post('/dags/flow/webhook')).token}` });

  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dags/flow/spec`);
  await type(page, '# mine');
  await button(page, 'Rename workflow').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Its earlier runs are kept').waitFor();
  expect(await dialog.innerText()).toMatch(
    /1 unfinished run will carry on.*stays suspended.*new URL.*rules go with it/s,
  );
  await expectAccessible(page);
  await page.getByLabel('New name').fill('taken');
  await button(dialog, 'Rename').click();
  await dialog.getByRole('alert').getByText('already exists').waitFor();
  await page.getByLabel('New name').fill('moved.yaml');
  await button(dialog, 'Rename').click();
  await page.waitForURL(`${url}/dags/moved`);
  await page.getByText('has not run yet').waitFor();
  await page.getByText('Suspended', { exact: true }).waitFor();
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(PHONE.width);
  expect((await api.get('/dags/moved/notifications')).configured).toBe(true);
  await hook.post('/webhooks/moved');
  await page.getByRole('link', { name: 'Definition' }).click();
  await page.getByText('# mine').waitFor();

  await button(page, 'Delete workflow').click();
  await dialog.getByText('Its runs are kept').waitFor();
  await button(dialog, 'Delete workflow').click();
  await page.waitForURL(`${url}/dags`);
  expect([box.exists('home/dags/flow.yaml'), box.exists('home/dags/moved.yaml')]).toEqual([false, false]);
  await api.post('/dag-runs/flow/r/human-tasks/look/complete');
  await api.until('succeeded');
  expect((await api.get('/dag-runs?q=moved')).dagRuns).toHaveLength(1);

  await api.post('/dags', { name: 'moved' });
  expect((await hook.send('POST', '/webhooks/moved')).status).toBe(401);
  expect((await api.get('/dags/moved')).suspended).toBe(false);
  await page.goto(`${url}/dags/moved/spec`);
  await page.getByText('This workflow loads').waitFor();
  expect(await page.getByText('Unsaved changes').count()).toBe(0);
  expect(await api.get('/dags/moved/belongings')).toMatchObject({ setsOwnName: false, hasRules: false });
  box.workflow(`name: moved\n${STEPS}`, 'moved');
  expect((await api.get('/dags/moved/belongings')).setsOwnName).toBe(true);
});
