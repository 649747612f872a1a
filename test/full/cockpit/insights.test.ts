import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';
import { agent, init, result, review, standInClaude } from '../../usage/stand-in.ts';

test('insights chart what is known, and leave a gap for a cost that is not', async ({ box, page }) => {
  standInClaude(box, init, result({ total_cost_usd: undefined }));
  await box.start(`steps:\n  - {id: fix, ${agent()}}${review('fix')}`);
  await box.succeeds(box.decision('complete', 'review'));
  await box.reaches('succeeded');
  await openCockpit(box, page);
  await page.getByRole('link', { name: 'Insights' }).click();

  const region = (name) => page.getByRole('region', { name, exact: true });
  const cells = region('By agent').getByRole('row', { name: 'claude' }).getByRole('cell');
  await cells.first().waitFor();
  expect((await cells.allInnerTexts()).slice(1, 4)).toEqual(['100%\n1 of 1', '1.0\n1 run', 'unknown']);
  expect(await region('Time waited').locator('rect').count()).toBe(2);
  expect(await region('Cost per accepted change').locator('rect').count()).toBe(0);
  await expectAccessible(page);
  await page.getByLabel('Period').selectOption('90');
  await region('By week').waitFor();
});
