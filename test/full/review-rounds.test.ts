import { expect } from 'vitest';
import { expectAccessible, openCockpit, PHONE, test } from '../support/browser.ts';
import {
  besides,
  button,
  card,
  cardNames,
  comment,
  decision,
  note,
  reachesRound,
  shows,
  startWaiting,
} from '../support/review-page.ts';
import { installAgent, ROUNDS, START, WORKFLOW } from '../support/review-sample.ts';

const PARSE = 'src/import/parse.ts';
const UPLOAD = 'src/routes/upload.ts';
const TESTS = 'test/parse.test.ts';

async function openReview(box, page, { yaml = WORKFLOW, start = START, rounds = ROUNDS } = {}) {
  installAgent(box, start, rounds);
  await startWaiting(box, yaml);
  const run = `${await openCockpit(box, page)}/dag-runs/flow/r`;
  await page.goto(`${run}/actions`);
  await page.locator('[data-file]').first().waitFor();
  return run;
}

const viewed = (page, path) => card(page, path).getByRole('checkbox', { name: 'Viewed' });

test('three rounds: comments reach the agent, come back beside their code, and only what changed is shown', {
  timeout: 360_000,
}, async ({ box, page }) => {
  const run = await openReview(box, page);
  expect(await cardNames(page)).toEqual([PARSE, UPLOAD, 'test/legacy.test.ts', TESTS, 'package-lock.json', 'test.log']);
  await shows(page, '1 test file deleted');
  await shows(page, '1 test file changed');
  await shows(card(page, 'test.log'), '3 passed');
  await card(page, PARSE).locator('[data-token=keyword]').first().waitFor();
  expect(await page.getByText('left-pad').count()).toBe(0);
  await button(card(page, 'package-lock.json'), 'package-lock.json').click();
  await shows(page, 'left-pad');

  await comment(page, PARSE, 'added line 12', 'A file with only a line break is empty too.');
  await comment(page, PARSE, 'line 16', 'What if a column is missing?');
  await comment(page, UPLOAD, 'line 11', 'This wipes every contact.');
  await note(page).fill('Nearly there.');
  await viewed(page, TESTS).check();
  await viewed(page, 'test/legacy.test.ts').check();
  await page.reload();
  await button(page, '3 unsent comments').waitFor();
  expect([await note(page).inputValue(), await viewed(page, TESTS).isChecked()]).toEqual(['Nearly there.', true]);
  await expectAccessible(page);

  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').waitFor();
  expect(box.read('prompt.2')).toContain(`- feedback: Nearly there.

${PARSE}:12
>   if (text === '') return { contacts: [], skipped: [] };
A file with only a line break is empty too.

${PARSE}:16
>   const positions = COLUMNS.map((column) => names.indexOf(column));
What if a column is missing?

${UPLOAD}:11
>   await database.replaceContacts(contacts);
This wipes every contact.`);

  await page.goto(`${run}/actions`);
  await shows(card(page, UPLOAD), 'await database.replaceContacts');
  expect(await page.getByLabel('Compare from').inputValue()).toBe('1');
  expect(await cardNames(page)).toEqual(['src/import/errors.ts', PARSE, UPLOAD, TESTS, 'test.log']);
  expect(await besides(page, 'only a line break')).toContain("if (content === '')");
  expect(await besides(page, 'column is missing')).toContain('const positions');
  expect(await besides(page, 'wipes every contact')).toBe('await database.replaceContacts(contacts);');
  await shows(card(page, UPLOAD), 'Not changed');
  await shows(card(page, TESTS), 'Changed since viewed');
  expect([await note(page).inputValue(), await viewed(page, TESTS).isChecked()]).toEqual(['', false]);
  await button(page, 'Split').click();
  await expectAccessible(page);

  await comment(page, UPLOAD, 'line 11', 'Still wipes them.');
  await page.keyboard.press('Shift+R');
  await button(page, 'Go to round 3').click();
  await shows(page, 'must not wipe');
  expect(await cardNames(page)).toEqual([UPLOAD, 'test.log']);
  expect(await besides(page, 'Still wipes them.')).toContain('if (contacts.length > 0)');
  expect(await besides(page, 'wipes every contact')).toContain('if (contacts.length > 0)');

  await page.getByLabel('Compare from').selectOption('0');
  expect(await viewed(page, 'test/legacy.test.ts').isChecked()).toBe(true);
  await page.getByLabel('Compare to').selectOption('1');
  await page.reload();
  await shows(card(page, PARSE), "if (text === '')");
  expect(await button(page, 'Complete task').count()).toBe(0);
  await button(page, 'Go to round 3').click();

  await comment(page, PARSE, 'added line 2', 'Second thoughts.');
  await button(page, 'Complete task').click();
  await shows(page.getByRole('dialog'), 'You wrote 1 line comment');
  await expectAccessible(page);
  expect(box.exists('opened')).toBe(false);
  await button(page, 'Discard it and complete task').click();
  await shows(decision(page), 'Nothing else is waiting');
  await box.reaches('succeeded');
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('Second thoughts');
});

test('a decision on a replaced round is refused, and what was typed goes on to the new one', async ({ box, page }) => {
  await page.route('**/api/v1/events', (route) => route.abort());
  const run = await openReview(box, page);
  await comment(page, PARSE, 'line 16', 'Mine.');
  await note(page).fill('Typed with care.');
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Theirs.'));
  await reachesRound(page, run, 2);

  await button(page, 'Request changes').click();
  await shows(decision(page).getByRole('alert'), 'Nothing was decided');
  expect(await page.getByLabel('What you wrote').inputValue()).toBe('Typed with care.');
  expect(box.exists('prompt.3')).toBe(false);

  await button(page, 'Go to round 2').click();
  await shows(page.getByRole('article', { name: 'Unsent comment' }), 'line 19');
  expect(await besides(page, 'Mine.')).toContain('const positions');
  await note(page).press('Control+Enter');
  await reachesRound(page, run, 3);
  expect(box.read('prompt.3')).toContain(`Typed with care.\n\n${PARSE}:19\n>   const positions`);
});

test('a round that arrives live is announced, and does not replace the evidence on the screen', async ({
  box,
  page,
}) => {
  await openReview(box, page);
  const before = await cardNames(page);
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Again.'));
  await shows(decision(page), 'Round 2 has replaced round 1.');
  await page.keyboard.press('Shift+A');
  expect(await cardNames(page)).toEqual(before);
  await shows(card(page, PARSE), "if (text === '')");
  await button(page, 'Go to round 2').click();
  await card(page, 'src/import/errors.ts').waitFor();
  expect(box.exists('opened')).toBe(false);
});

test('the keyboard alone comments on a range and on a removed line, and feedback that is too long is stopped', async ({
  box,
  page,
}) => {
  await openReview(box, page);
  for (const key of ['j', 'c', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Both lines.');
  for (const key of ['Escape', 'ArrowDown', 'Shift+Enter', 'Escape']) await page.keyboard.press(key);
  for (const key of ['ArrowDown', 'ArrowDown', 'c']) await page.keyboard.press(key);
  await page.keyboard.type('This was fine.');
  for (const key of ['Escape', 'v']) await page.keyboard.press(key);
  expect(await viewed(page, PARSE).isChecked()).toBe(true);

  await note(page).fill('é'.repeat(6000));
  await shows(decision(page), 'of the 16 KiB that can be sent');
  await note(page).fill('é'.repeat(8192));
  await shows(decision(page).getByRole('alert'), 'over its limit of 16 KiB');
  await note(page).press('Control+Enter');
  await note(page).fill('');
  await note(page).press('Control+Enter');
  await button(page, 'Go to round 2').waitFor();
  expect(box.read('prompt.2')).toContain(
    `- feedback: ${PARSE}:12-13\n>   if (text === '') return { contacts: [], skipped: [] };\n>\nBoth lines.\n\n` +
      `${PARSE}:13 (removed)\n>   const names = header.split(',');\nThis was fine.`,
  );
});

test('a phone takes a comment by touch, and nothing is wider than its screen', async ({ box, browser }) => {
  const context = await browser.newContext({ viewport: PHONE, hasTouch: true, isMobile: true });
  const page = await context.newPage();
  await openReview(box, page);
  await button(card(page, PARSE), 'Comment on added line 12').tap();
  await page.keyboard.type('From the train.');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  await expectAccessible(page);
  await button(page, 'Request changes').tap();
  await button(page, 'Go to round 2').waitFor();
  expect(box.read('prompt.2')).toContain('From the train.');
  await context.close();
});

test('a loop that ran out, a missing file and a round that changed nothing are pointed out', async ({ box, page }) => {
  const yaml = WORKFLOW.replace(
    '  - id: check',
    '    repeat_policy: {repeat: until, condition: "false", limit: 2}\n$&',
  ).replace('test.log]', 'blocked.md]');
  await openReview(box, page, { yaml, rounds: ROUNDS.slice(0, 1) });
  await shows(page, 'implement stopped after 2 attempts');
  await shows(card(page, 'blocked.md'), 'did not exist when the round opened');
  await button(page, 'Show the patch').click();
  await button(page.getByRole('region', { name: PARSE }).last(), 'Comment on added line 12').click();
  await page.keyboard.type('On the patch.');
  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').click();
  await shows(page, 'No files changed');
  await expect.poll(() => besides(page, 'On the patch.')).toContain("if (text === '')");
});

test('a 20,000-line diff keeps only what is near the screen in the page, and its last line takes a comment', async ({
  box,
  page,
}) => {
  const file = (value) =>
    Array.from({ length: 10_000 }, (_, at) => `export const value${at + 1} = ${value};\n`).join('');
  await openReview(box, page, { start: { 'big.ts': file(1) }, rounds: [{ 'big.ts': file(2) }] });
  await shows(page, 'value1 = 1');
  await page.keyboard.press('End');
  await comment(page, 'big.ts', 'added line 10000', 'The last one.');
  expect(await besides(page, 'The last one.')).toBe('export const value10000 = 2;');
  expect(await page.locator('.diff-row').count()).toBeLessThan(500);
});
