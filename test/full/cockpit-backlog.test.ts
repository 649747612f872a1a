import { expect } from 'vitest';
import { expectAccessible, HOSTILE, openCockpit, test } from '../support/browser.ts';
import { init, result, standInClaude } from '../usage/stand-in.ts';

test('the form starts a run for each task file, and the board shows each by its title', async ({ box, page }) => {
  const tasks = { 'tasks/1.md': '# Accept empty files', 'tasks/2.md': HOSTILE };
  const repository = box.repository({ Makefile: 'test:\n\ttrue\n', ...tasks });
  standInClaude(box, init, 'echo made > made.txt', result());
  await openCockpit(box, page);
  const submit = async () => {
    await page.getByRole('button', { name: 'New task' }).click();
    await page.getByLabel('Repository').fill(repository);
    await page.getByText('A run for each file or issue').click();
    await page.getByLabel('Files').fill('tasks/*.md');
    await page.getByLabel('At once').fill('1');
    await page.getByRole('button', { name: 'Start' }).click();
  };
  await submit();
  const reviews = page.getByRole('link').filter({ hasText: 'Land it?' });
  await expect.poll(() => reviews.count(), { timeout: 90_000 }).toBe(2);
  expect(await reviews.first().textContent()).toContain('Accept empty files');

  const [{ id }] = JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
  box.workflow('steps: [{ run: "true" }]');
  await box.succeeds(['enqueue', '--after', `do:${id}`, '--title', 'Release it', 'flow']);
  await page
    .getByRole('link')
    .filter({ hasText: `it waits for do:${id}` })
    .filter({ hasText: 'Release it' })
    .waitFor();
  await submit();
  await page.getByText('Nothing was started').waitFor();
  await expectAccessible(page);
});
