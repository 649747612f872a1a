import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { expectAccessible, expectInert, HOSTILE, openCockpit, test } from '../../support/browser.ts';
import { result } from '../../usage/stand-in.ts';

test('a task is started from the board, which first shows what was chosen and what is missing', async ({
  box,
  page,
}) => {
  const repository = box.repository({ 'app.txt': 'one\n' });
  box.write('repo/draft.txt', 'mine');
  box.program('claude', `echo two >> app.txt; ${result()}`);
  await openCockpit(box, page);
  await page.getByRole('button', { name: 'New task' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('What should the agent do?').fill(`Add a line ${HOSTILE}`);
  await dialog.getByLabel('Repository').fill(repository);
  await dialog.getByText('no test command was found').waitFor();
  await dialog.getByText('1 uncommitted edit: draft.txt').waitFor();
  await dialog.getByText('Options', { exact: true }).click();
  await dialog.getByLabel('Check command').fill('test -s app.txt');
  await dialog.getByRole('definition').getByText('test -s app.txt').waitFor();
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Start' }).click();

  await page.waitForURL(/\/dag-runs\/do%40repo-\w+\/add-a-line-/);
  const [, id] = /\/dag-runs\/[^/]+\/([^/]+)/.exec(page.url());
  await box.reaches('waiting', 'do', id);
  await page.getByRole('heading', { name: 'do', exact: true }).waitFor();
  expect(await page.getByTitle(repository, { exact: true }).first().textContent()).toContain('repo');
  await expectInert(page);
  expect(box.sh(`git -C repo show reprise/do/${id}:app.txt`)).toBe('one\ntwo');
});

test('the same form checks a repository and gives it a workflow', async ({ box, page }) => {
  const repository = box.repository({ 'app.txt': 'one\n' });
  box.program('claude', 'echo 2.1.0');
  for (const name of ['git', 'sh']) symlinkSync(box.sh(`command -v ${name}`), box.path('bin', name));
  box.env.PATH = box.path('bin');
  await openCockpit(box, page);
  await page.getByRole('button', { name: 'New task' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Repository').fill(repository);
  await dialog.getByText('Set up this repository').click();
  await dialog.getByRole('button', { name: 'Check what it needs' }).click();
  await dialog.getByText('claude 2.1.0').waitFor();
  await dialog.getByLabel('Also write a guide').check();
  await dialog.getByRole('button', { name: 'Write its workflow' }).click();
  await dialog.getByText('Wrote .claude/skills/reprise/SKILL.md').waitFor();
  await expectAccessible(page);
  expect(box.read('repo/.reprise/workflows/do.yaml')).toContain('provider: claude');
});
