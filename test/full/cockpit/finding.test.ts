import { join } from 'node:path';
import { expect } from 'vitest';
import { openSqliteStore } from '../../../src/store/sqlite.ts';
import { expectAccessible, HOSTILE, openCockpit, PHONE, test } from '../../support/browser.ts';

/** Two runs a day, at the first and the last second of the day in the browser's zone, from 1 March 2024. */
async function storeHistory(box, count) {
  const store = await openSqliteStore(join(box.home, 'reprise/data'));
  const changes = Array.from({ length: count }, (_, n) => {
    const createdAt = new Date(2024, 2, 1 + Math.floor(n / 2), ...(n % 2 ? [23, 59, 59] : [0, 0, 0])).getTime();
    const [key, name] = [`key${n}`, n % 10 === 0 ? 'nightly-build' : 'deploy'];
    const identity = { key, rootKey: key, name, id: `run${n}x`, labels: [`team=${n % 3 ? 'blue' : 'red'}`], createdAt };
    const summary = {
      ...{ status: n === 7 ? 'failed' : 'succeeded', trigger: 'manual', openTasks: [] },
      ...{ params: `ISSUE=${4000 + n} NOTE="${HOSTILE}"`, startedAt: createdAt, endedAt: createdAt + 65_000 },
      spend: { calls: 1, inputTokens: 1000, outputTokens: 200, usd: 0.31, uncounted: 0, unpriced: 0 },
    };
    const create = { identity: { ...identity, definition: 'hash', queue: name }, definitionText: '' };
    return { key, expectedSeq: 0, events: [], summary, create };
  });
  await store.commit(changes);
  await store.close();
}

const shownIds = (page) => page.locator('tbody a code').allInnerTexts();
const expectIds = (page, ...numbers) => expect.poll(() => shownIds(page)).toEqual(numbers.map((n) => `run${n}x`));
const expectFirst = (page, n) => expect.poll(async () => (await shownIds(page))[0]).toBe(`run${n}x`);

test('on a phone, one search finds runs by workflow, id, param and label, within dates', async ({ box, page }) => {
  await storeHistory(box, 30);
  await page.setViewportSize(PHONE);
  const url = await openCockpit(box, page);
  const card = await page.getByRole('region', { name: 'Failed' }).getByRole('link').innerText();
  expect(card).toMatch(/ISSUE=4007.*Mar 5, 2024, 12:01:04\sAM · \$0\.31/s);

  await page.goto(`${url}/dag-runs`);
  const search = page.getByRole('searchbox', { name: 'Search runs' });
  for (const [text, numbers] of Object.entries({
    night: [20, 10, 0],
    RUN12: [12],
    4021: [21],
    'team=red issue=401': [18, 15, 12],
  })) {
    await search.fill(text);
    await expectIds(page, ...numbers);
  }
  const row = await page.getByRole('row', { name: /run15x/ }).innerText();
  expect(row).toMatch(/ISSUE=4015.*team=red.*Mar 8, 2024, 11:59:59\sPM.*1m 5s.*\$0\.31/s);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(PHONE.width);
  await expectAccessible(page);

  await search.fill('deploy');
  await page.getByLabel('From').fill('2024-03-04');
  await page.getByLabel('To', { exact: true }).fill('2024-03-05');
  await expectIds(page, 9, 8, 7, 6);
  await page.getByRole('combobox', { name: 'Status' }).selectOption('Failed');
  await expectIds(page, 7);
  await page.reload();
  await expectIds(page, 7);
  await page.getByLabel('From').fill('2024-03-06');
  await page.getByText('The first date is after the last.').waitFor();
});

test('pages go both ways, and a new search starts at the newest', async ({ box, page }) => {
  await storeHistory(box, 120);
  await page.goto(`${await openCockpit(box, page)}/dag-runs`);
  await expectFirst(page, 119);
  for (const [link, first] of [
    ['Older', 69],
    ['Older', 19],
    ['Newer', 69],
    ['Newer', 119],
  ]) {
    await page.getByRole('link', { name: link }).click();
    await expectFirst(page, first);
  }
  expect(await page.getByRole('navigation', { name: 'Pages' }).innerText()).toBe('Older');
  await page.getByRole('link', { name: 'Older' }).click();
  await expectFirst(page, 69);
  await page.getByRole('searchbox').fill('nightly');
  await expectFirst(page, 110);
});
