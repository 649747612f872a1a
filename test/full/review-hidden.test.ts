import { expect } from 'vitest';
import { expectAccessible, openCockpit, PHONE, test } from '../support/browser.ts';
import { button, card, comment, decision, shows, startWaiting } from '../support/review-page.ts';
import { installAgent, ROUNDS, START, WORKFLOW } from '../support/review-sample.ts';

const UPLOAD = 'src/routes/upload.ts';
const LEGACY = 'test/legacy.test.ts';

async function openReview(box, page, start, rounds) {
  installAgent(box, start, rounds);
  await startWaiting(box, WORKFLOW);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r/actions`);
  await page.locator('[data-file]').first().waitFor();
  return url;
}

const latin1 = (text) => Buffer.from(text, 'latin1');
const texts = (page, path, selector) => card(page, path).locator(selector).allTextContents();

test('changed bytes that take no room, or lie deep in a line or a renamed file, are shown', async ({ box, page }) => {
  const bytes = (seed, last) => Buffer.from([...Array.from({ length: 4000 }, (_, at) => (at * seed) % 251), last]);
  const long = (word) => `${'alpha beta '.repeat(450)}${word}${' gamma'.repeat(90)}\n`;
  const guard = (check) => `${'// What keeps others out.\n'.repeat(9)}export const allowed = ${check};\n`;
  await openReview(
    box,
    page,
    {
      'a.bin': bytes(7, 1),
      'a.png': bytes(11, 1),
      'run.sh': 'one\n',
      'dos.txt': 'one\r\n',
      'bom.txt': 'one\n',
      'clean.sh': 'rm -r old new\n',
      'french.txt': 'Un\u00a0: deux trois\n',
      'latin.js': latin1('const name = "caf\xe9";\n'),
      'guard.ts': guard('isAdmin'),
      'long.txt': long('before'),
    },
    [
      {
        ...{ 'a.bin': null, 'a.png': null, 'guard.ts': null },
        'b.bin': bytes(7, 2),
        'b.png': bytes(11, 2),
        'run.sh': 'one\ntwo\r\n',
        'dos.txt': 'one\r\ntwo\r\n',
        'bom.txt': '\ufeffone\n',
        'clean.sh': 'rm -r old\u00a0new\n',
        'french.txt': 'Un\u00a0: deux quatre\n',
        'latin.js': latin1('const name = "caf\xe8";\n'),
        'guard.lock': guard('true'),
        'long.txt': long('after'),
      },
    ],
  );
  await shows(card(page, 'b.bin'), 'whose bytes have changed');
  const images = await card(page, 'b.png')
    .locator('img')
    .evaluateAll((all) => Promise.all(all.map(async ({ src }) => (await (await fetch(src)).bytes()).at(-1))));
  expect(images).toEqual([1, 2]);
  expect(await texts(page, 'run.sh', '.unseen')).toEqual(['CR']);
  expect(await texts(page, 'dos.txt', '.unseen')).toEqual([]);
  expect(await texts(page, 'bom.txt', '.unseen')).toEqual(['U+FEFF']);
  expect(await texts(page, 'clean.sh', '.unseen')).toEqual(['U+00A0']);
  expect(await texts(page, 'french.txt', '.unseen')).toEqual([]);
  expect(await texts(page, 'latin.js', '.unseen')).toEqual(['0xE9', '0xE8']);
  await shows(card(page, 'guard.lock'), 'allowed = true');
  expect(await texts(page, 'long.txt', '.changed')).toEqual(['before', 'after']);
  await expectAccessible(page);
  await page.setViewportSize(PHONE);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
});

test('whoever decided no round is shown the whole change, with every comment on the page', async ({ box, page }) => {
  const url = await openReview(box, page, START, ROUNDS);
  const { stdout } = await box.succeeds(['keys', 'link', 'second', '--page', '/dag-runs/flow/r/actions']);
  await page.goto(url + /\/login\S+/.exec(stdout)[0]);
  await comment(page, UPLOAD, 'line 11', 'This wipes every contact.');
  const feedback = `feedback=${LEGACY}:1 (removed)\n> import { test } from 'vitest';\nKeep this file.`;
  await box.succeeds(box.decision('push-back', 'review', '--input', feedback));
  await button(page, 'Go to round 2').click();
  await shows(page, '1 test file deleted');
  expect(await page.getByLabel('Compare from').inputValue()).toBe('0');
  await shows(card(page, UPLOAD), 'This wipes every contact.');

  await page.getByLabel('Compare from').selectOption('1');
  await shows(card(page, UPLOAD), 'Not in this comparison');
  await shows(card(page, UPLOAD), 'This wipes every contact.');
  await shows(card(page, LEGACY), 'Still removed');
  await shows(page.getByRole('region', { name: 'Earlier feedback' }), 'Still removed');
  await expectAccessible(page);
});

test('a commented line counts as changed by its indentation, and by what lies past its quote', async ({
  box,
  page,
}) => {
  const file = (indent, end) => `${indent}first()\n// Apart.\n${'word '.repeat(50)}${end}\n// Apart too.\nlast()\n`;
  await openReview(box, page, { keep: '' }, [{ 'a.py': file('', 'old') }, { 'a.py': file('  ', 'new') }]);
  for (const line of [1, 3, 5]) await comment(page, 'a.py', `added line ${line}`, `About ${line}.`);
  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').click();
  await shows(card(page, 'a.py'), 'Not changed');
  const threads = await card(page, 'a.py').getByRole('article').allTextContents();
  expect(threads.map((text) => [/About \d/.exec(text)[0], text.includes('Not changed')])).toEqual([
    ['About 1', false],
    ['About 3', false],
    ['About 5', true],
  ]);
});

test('a jump lands on a file below a long one whose lines wrap', async ({ box, page }) => {
  const wrapped = Array.from({ length: 1600 }, (_, at) => `${at} ${'word '.repeat(120)}\n`).join('');
  await openReview(box, page, { keep: '' }, [{ 'a.txt': wrapped, 'b.txt': 'Here.\n' }]);
  await page.getByRole('navigation', { name: 'Files' }).getByRole('button', { name: 'b.txt' }).click();
  // The lines above it are drawn only after the jump, and that is what moves it.
  await shows(card(page, 'a.txt'), '1599 word');
  await expect
    .poll(async () => (await card(page, 'b.txt').boundingBox()).y)
    .toBeLessThan(page.viewportSize().height - 150);
});

test('a parent still lists its child’s gate after the decision', async ({ box, page }) => {
  await startWaiting(
    box,
    `steps: [{id: call, action: dag.run, with: {dag: inner}}]
---
name: inner
steps: [{id: draft, run: 'true', approval: {prompt: Send the draft?}}]`,
  );
  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await button(page, 'Approve').click();
  await box.reaches('succeeded');
  await page.reload();
  await shows(page, 'inner › draft');
  await shows(decision(page), 'approved this.');
  await page.getByRole('navigation', { name: 'Run' }).getByRole('link', { name: 'Actions' }).waitFor();
});
