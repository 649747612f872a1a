import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { openCockpit, test } from '../../support/browser.ts';

const button = (within, name) => within.getByRole('button', { name, exact: true });
const read = (page, path) => page.evaluate(async (path) => (await fetch(`/api/v1${path}`)).json(), path);

/** The server gets the next request of this kind, and the page does not get its reply. */
async function loseReply(page, method, path) {
  let isLost = false;
  await page.route(`**/api/v1${path}`, async (route) => {
    if (isLost || route.request().method() !== method) return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

async function pressAndFail(page, name) {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').getByText('The server cannot be reached.').waitFor();
}

/** Faster than the page can draw the button as busy. */
function pressTwice(page, name) {
  return button(page, name).evaluate((element) => {
    element.click();
    element.click();
  });
}

test('a double click, or a second try after a lost reply, makes one run, workflow and webhook', async ({
  box,
  page,
}) => {
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dags`);
  await button(page, 'New').click();
  await page.getByLabel('Name').fill('fix.yaml');
  await loseReply(page, 'POST', '/dags');
  await pressAndFail(page, 'Create');
  await button(page, 'Create').click();
  await page.waitForURL(`${url}/dags/fix/spec`);
  box.workflow('steps: [{ run: "true" }]', 'fix');

  const runs = async () => (await read(page, '/dag-runs?fromDate=0')).dagRuns.length;
  await button(page, 'Start').click();
  await pressTwice(page, 'Start run');
  await button(page, 'Run again').click();
  expect(await runs()).toBe(1);

  await loseReply(page, 'POST', '/dag-runs/fix/*/reschedule');
  await pressAndFail(page, 'Start new run');
  await button(page, 'Start new run').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await runs()).toBe(2);

  await page.goto(`${url}/dags/fix.yaml/webhook`);
  await loseReply(page, 'POST', '/dags/fix.yaml/start');
  await button(page, 'Start').click();
  await pressAndFail(page, 'Start run');
  await button(page, 'Start run').click();
  await button(page, 'Run again').waitFor();
  expect(await runs()).toBe(3);

  await page.goBack();
  await pressTwice(page, 'Create webhook');
  const token = await page.getByText(/^dagu_wh_\w{68}$/).innerText();
  expect(await page.getByRole('alert').count()).toBe(0);
  const headers = { Authorization: `Bearer ${token}` };
  expect((await fetch(`${url}/api/v1/webhooks/fix`, { method: 'POST', headers })).status).toBe(200);
});

test('lost replies make one channel with one rule, and a lost token is owned up to', async ({ box, page }) => {
  box.workflow('steps: [{ run: "true" }]');
  const url = await openCockpit(box, page);
  await page.goto(`${url}/notifications`);
  await button(page, 'Add channel').click();
  await page.getByLabel('Type').selectOption('webhook');
  await page.getByLabel('Name', { exact: true }).fill('Team');
  await page.getByLabel('URL', { exact: true }).fill('https://hooks.example.com/team');
  await loseReply(page, 'POST', '/notification-channels');
  await loseReply(page, 'PUT', '/notification-routes/global');
  await pressAndFail(page, 'Save');
  const ruleLost = page.waitForEvent('requestfailed', (request) => request.method() === 'PUT');
  await pressAndFail(page, 'Save');
  await ruleLost;
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await read(page, '/notification-channels')).channels).toHaveLength(1);
  expect((await read(page, '/notification-routes/global')).routes).toHaveLength(1);

  await page.goto(`${url}/dags/flow/webhook`);
  await loseReply(page, 'POST', '/dags/flow/webhook');
  await button(page, 'Create webhook').click();
  await page.getByText('its token did not reach this page').waitFor();
});

test('a second try after a lost reply finishes a rename, but a workflow that is gone is not taken for renamed', async ({
  box,
  page,
}) => {
  for (const name of ['flow', 'other']) box.workflow('steps: [{ run: "true" }]', name);
  const url = await openCockpit(box, page);
  const dialog = page.getByRole('dialog');
  await page.goto(`${url}/dags/flow/spec`);
  await button(page, 'Rename workflow').click();
  await page.getByLabel('New name').fill('moved');
  await loseReply(page, 'POST', '/dags/flow/rename');
  await pressAndFail(page, 'Rename');
  await button(dialog, 'Rename').click();
  await page.waitForURL(`${url}/dags/moved`);

  await page.goto(`${url}/dags/moved/spec`);
  await button(page, 'Rename workflow').click();
  await page.getByLabel('New name').fill('other');
  await dialog.getByText('needs the new name').waitFor();
  rmSync(`${box.root}/home/dags/moved.yaml`);
  await button(dialog, 'Rename').click();
  await dialog.getByText('workflow moved not found').waitFor();
});
