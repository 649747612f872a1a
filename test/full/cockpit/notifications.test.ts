import { expect } from 'vitest';
import { mailServer } from '../../../src/actions/mail/smtp.fixture.ts';
import { receiver } from '../../../src/notify/receiver.fixture.ts';
import { arrived, configure, hook, REVIEW } from '../../notify/channels.ts';
import { expectAccessible, expectInert, HOSTILE, openCockpit, PHONE, test } from '../../support/browser.ts';
import { Client } from '../../support/server.ts';

const button = (within, name) => within.getByRole('button', { name, exact: true });

async function save(page) {
  await button(page.getByRole('dialog'), 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

async function expectToFit(page) {
  await page.setViewportSize(PHONE);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(PHONE.width);
  await page.setViewportSize({ width: 1360, height: 860 });
}

test('a channel is added, fails where everyone looks, and catches up', async ({ box, page }) => {
  const team = await receiver();
  box.workflow(REVIEW);
  const url = await openCockpit(box, page);
  await page.getByRole('link', { name: 'Notifications' }).click();
  await button(page, 'Add channel').click();
  await page.getByLabel('Type').selectOption('webhook');
  await page.getByLabel('Name', { exact: true }).fill('Team');
  await page.getByLabel('URL', { exact: true }).fill(team.url);
  await button(page, 'Save').click();
  await page.getByText('plain HTTP; use https').waitFor();
  await page.getByText('More settings').click();
  await page.getByLabel('Headers').fill('X-Team: one: two');
  await page.getByLabel('Allow plain HTTP').check();
  await page.getByLabel('Allow a private network').check();
  await expectAccessible(page);
  await save(page);

  // An edit keeps the secrets that it is not shown.
  await button(page, 'Edit Team').click();
  expect(await page.getByLabel('URL', { exact: true }).inputValue()).toBe('');
  await save(page);
  await button(page, 'Send test').click();
  await page.getByText('The test was delivered.').waitFor();
  expect(team.requests[0].headers['x-team']).toBe('one: two');

  team.answer = () => [503, { 'retry-after': '600' }, HOSTILE];
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  await page.goto(url);
  await page.getByText('Notifications are failing: Team.').waitFor();
  await page.getByRole('link', { name: 'See why' }).click();
  await page.getByRole('region', { name: 'Failing' }).getByText('HTTP 503').waitFor();
  await expectInert(page);
  await expectAccessible(page);
  await expectToFit(page);
  team.answer = () => 200;
  await button(page, 'Retry now').click();
  expect((await arrived(team, 2))[1]).toMatchObject({ dagRunId: 'r', status: 'waiting' });
  await page.getByRole('region', { name: 'Failing' }).waitFor({ state: 'detached' });
});

test("a workflow gets rules of its own, and config.yaml's stay read-only", async ({ box, page }) => {
  const [team, mail] = [await receiver(), await mailServer()];
  configure(box, { team: hook(team.url), mail: { type: 'email', to: 'dev@example.test' } }, [{ channel: 'team' }]);
  box.workflow('steps: [{run: "true"}]');
  const url = await openCockpit(box, page);
  await page.goto(`${url}/notifications`);
  await button(page, 'Set up').click();
  expect(await button(page, 'Edit team').count()).toBe(0);
  await page.getByLabel('Host').fill('127.0.0.1');
  await page.getByLabel('Port').fill(String(mail.port));
  await page.getByLabel('Sender').fill('bot@example.test');
  await save(page);

  await page.goto(`${url}/dags/flow/notifications`);
  await page.getByText('Follows the wider rules.').waitFor();
  await button(page, 'Edit the rules of Workflow flow').click();
  await page.getByRole('checkbox', { name: 'mail' }).check();
  await page.getByRole('checkbox', { name: 'Succeeded', exact: true }).check();
  await expectAccessible(page);
  await save(page);
  await box.succeeds(['start', 'flow']);
  await expect.poll(() => mail.mails.map(({ headers }) => headers.Subject)).toEqual(['flow succeeded']);
});

test("a webhook's token is shown once, and starts a run", async ({ box, page }) => {
  box.workflow('steps: [{run: "true"}]');
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dags/flow`);
  await page.getByRole('link', { name: 'Webhook' }).click();
  await button(page, 'Create webhook').click();
  const token = await page.getByText(/^dagu_wh_\w{60,}$/).textContent();
  const trigger = async () =>
    (await new Client(url).send('POST', '/webhooks/flow', {}, { Authorization: `Bearer ${token}` })).status;
  expect(await trigger()).toBe(200);

  await button(page, 'Change').click();
  await page.getByLabel('The token and a signature').check();
  await save(page);
  await page.getByText('Copy the secret now.').waitFor();
  await expectAccessible(page);
  await expectToFit(page);
  expect(await trigger()).toBe(401);
  await page.reload();
  await page.getByText('Last used').waitFor();
  expect(await page.content()).not.toContain(token);
});

test('a link leads to its review, and says so when the work has been redone since', async ({ box, page }) => {
  const team = await receiver();
  configure(box, { team: hook(team.url) });
  await openCockpit(box, page);
  await box.start(`
steps:
  - {id: work, run: "true"}
  - {id: review, depends: work, action: human.task, with: {prompt: Good to go?, push_back: {rewind_to: work}}}`);
  await box.succeeds(box.decision('push-back', 'review'));
  const [first, second] = await arrived(team, 2);
  await page.goto(first.task.url);
  await page.getByText('Your link was for round 1.').waitFor();
  await page.goto(second.task.url);
  await page.getByText('Good to go?').waitFor();
  expect(await page.getByText('Your link was for').count()).toBe(0);
});
