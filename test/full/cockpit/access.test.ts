import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';

const PASSWORD = 'a long enough password';
const ASKS = 'steps: [{ id: ask, action: human.task, with: { prompt: Go on } }]';

async function signIn(page, name, password = PASSWORD) {
  await page.getByLabel('Username').fill(name);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

test('a login link works once, leaves no token in the address, and leads to its page', async ({ box, page }) => {
  const url = await openCockpit(box, page);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByText('reprise keys link').waitFor();
  await expectAccessible(page);

  const link = (await box.succeeds(['keys', 'link', 'reviewer', '--page', '/dags'])).stdout.trim();
  await page.goto(link);
  await page.getByText('reviewer · operator').waitFor();
  expect(page.url()).toBe(`${url}/dags`);

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.goto(link);
  await page.getByRole('alert').waitFor();
  expect(page.url()).toBe(`${url}/login`);
});

test('a password login keeps the address, and controls follow the role', async ({ box, page }) => {
  await box.start(ASKS);
  const url = await openCockpit(box, page);
  const offered = {};
  for (const role of ['viewer', 'operator', 'developer']) {
    await box.succeeds(['users', 'add', `a-${role}`, '--role', role], { input: PASSWORD });
    await page.context().clearCookies();
    await page.goto(`${url}/dag-runs/flow/r`);
    if (role === 'viewer') {
      await signIn(page, 'a-viewer', 'not the password');
      await page.getByRole('alert').waitFor();
      await expectAccessible(page);
    }
    await signIn(page, `a-${role}`);
    await page.getByRole('navigation', { name: 'Steps' }).waitFor();
    const has = async (name) => ((await page.getByRole('button', { name, exact: true }).count()) > 0 ? [name] : []);
    offered[role] = await has('Stop');
    await page.goto(`${url}/dags/flow/spec`);
    await page.getByRole('textbox', { name: 'Workflow YAML' }).waitFor();
    offered[role].push(...(await has('Start')), ...(await has('Save')));
  }
  expect(offered).toEqual({ viewer: [], operator: ['Stop', 'Start'], developer: ['Stop', 'Start', 'Save'] });

  await box.succeeds(['users', 'remove', 'a-developer']);
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('Cockpit works below a base path, and keeps the chosen theme', async ({ box, page }) => {
  box.write('home/config.yaml', 'base_path: /tools/reprise\n');
  await box.start(ASKS);
  const url = await openCockpit(box, page);
  expect(url).toMatch(/\/tools\/reprise$/);
  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('link', { name: /flow r/ }).click();
  await page.waitForURL(`${url}/dag-runs/flow/r/steps`);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole('button', { name: 'Switch to light' }).click();
  await page.getByRole('button', { name: 'Switch to dark' }).click();
  await page.reload();
  await page.getByRole('region', { name: 'Graph' }).getByText('human task').waitFor();
  expect(await background()).not.toBe(light);

  await page.goto(`${url}/dag-runs/flow/missing`);
  await page.getByText('Not found', { exact: true }).waitFor();
});
