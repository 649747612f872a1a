import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';
import { button, comment, note, shows } from '../../support/review-page.ts';
import { shop } from '../../workspace/shop.ts';

test('a reviewer ticks Remember on a note and on a line comment, and the next round shows both', async ({
  box,
  page,
}) => {
  const { flow, start, sh } = shop(box);
  flow();
  await start();
  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await comment(page, 'app.txt', 'line 1', 'Only this once.');
  await comment(page, 'app.txt', 'added line 2', 'Write whole sentences.');
  await page.getByRole('checkbox', { name: 'Remember the comment on app.txt:2' }).check();
  await note(page).fill('Ask before guessing.');
  await page.getByRole('checkbox', { name: 'Remember the note' }).check();
  await page.reload();
  await page.getByRole('checkbox', { name: 'Remember the note', checked: true }).waitFor();
  await expectAccessible(page);
  await page.locator('[aria-keyshortcuts="Shift+R"]').click();

  await button(page, 'Go to round 2').click();
  await page.getByText('2 lessons given to agents').click();
  await shows(page, /write-whole-sentences-\w+\.md, for app\.txt/);
  await expectAccessible(page);
  expect(sh('git grep -h . reprise/flow/r -- .reprise').split('\n')).toEqual([
    'Ask before guessing.',
    ...['---', 'paths:', '  - "app.txt"', '---', 'Write whole sentences.'],
  ]);
  await note(page).fill('Something else');
  expect(await page.getByRole('checkbox', { name: 'Remember the note' }).isChecked()).toBe(false);
});
