import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../support/browser.ts';
import { button, card, cardNames, comment, decision, note, shows, startWaiting } from '../support/review-page.ts';
import { FEEDBACK_FORM } from '../support/review-sample.ts';

async function openReview(box, page) {
  box.repository({ 'app.txt': 'one\n' });
  box.program('coder', 'echo two >> app.txt');
  await startWaiting(
    box,
    `type: chain
working_dir: <root>/repo
harnesses: {coder: {binary: coder}}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - id: review
    action: human.task
    with:
      prompt: Ready?
      form: {type: object, properties: {ticket: {type: string}}}
      push_back: {rewind_to: work, form: ${FEEDBACK_FORM}}
  - run: git add --all && git commit -qm "\${steps.review.outputs.ticket}"`,
  );
  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await card(page, 'app.txt').waitFor();
  box.write('repo/late.txt', 'unseen\n');
}

const complete = (page) => page.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])');

test('a refused approval says what changed, and the page moves on with all that was typed', async ({ box, page }) => {
  await openReview(box, page);
  await comment(page, 'app.txt', 'added line 2', 'Why two?');
  await note(page).fill('A thought.');
  await page.getByLabel('ticket').fill('T-1');
  const approve = async () => {
    await complete(page).click();
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /complete/i })
      .click();
  };
  await approve();

  await card(page, 'late.txt').waitFor();
  await shows(decision(page).getByRole('alert'), /Nothing was decided: after round 1 opened, late\.txt changed/);
  expect(await cardNames(page)).toEqual(['late.txt']);
  await shows(page, 'are stale');
  await shows(page.getByRole('region', { name: 'Earlier feedback' }), 'Round 1 is outdated');
  expect(await page.getByLabel('Compare to').locator('option').allTextContents()).toEqual([
    'Round 1, outdated',
    'Round 2',
  ]);
  await shows(card(page, 'app.txt'), 'Why two?');
  expect([await note(page).inputValue(), await page.getByLabel('ticket').inputValue()]).toEqual(['A thought.', 'T-1']);
  await expectAccessible(page);

  await page.getByLabel('Compare to').selectOption('1');
  await shows(page.getByRole('region', { name: 'Prompt' }), 'Outdated');
  await button(page, 'Go to round 2').click();
  expect(box.sh('git -C repo log --format=%s')).toBe('start');
  await approve();
  await box.reaches('succeeded');
  expect(box.sh('git -C repo log -1 --format=%s')).toBe('T-1');
});

test('a round that is outdated by another hand stays on the screen, and says so', async ({ box, page }) => {
  await openReview(box, page);
  await note(page).fill('A thought.');
  await box.fails(box.decision('complete', 'review'));
  await shows(decision(page), 'Round 1 is outdated, because the checkout has changed. Round 2 has replaced it.');
  expect(await cardNames(page)).toEqual(['app.txt']);
  await button(page, 'Go to round 2').click();
  await card(page, 'late.txt').waitFor();
  expect(await note(page).inputValue()).toBe('A thought.');
});
