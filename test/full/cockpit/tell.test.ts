import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';
import { agent, init, result, review, standInClaude, untilGo } from '../../usage/stand-in.ts';

test('a message typed beside a working agent reaches it, and the review lists it', async ({ box, page }) => {
  standInClaude(box, init, `[ $n = 1 ] && { ${untilGo}; }`, result());
  box.workflow(`steps:\n  - {id: fix, ${agent()}}${review('fix')}`);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  await box.reaches('running');
  const url = await openCockpit(box, page);

  await page.goto(`${url}/dag-runs/flow/r/steps?step=fix`);
  await page.getByText('The agent is interrupted, and resumes').waitFor();
  await page.getByLabel('Message to the agent').fill('Use <b>cents</b>');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Send' }).click();
  await box.reaches('waiting');
  expect(box.lines('calls')[1]).toContain('Use <b>cents</b>');
  await expect.poll(() => page.getByLabel('Message to the agent').count()).toBe(0);

  await page.goto(`${url}/dag-runs/flow/r/actions`);
  const told = page.getByRole('status').filter({ hasText: 'Use <b>cents</b>' });
  await expect.poll(() => told.innerText()).toMatch(/told fix .*delivered by interrupting and resuming/);
});
