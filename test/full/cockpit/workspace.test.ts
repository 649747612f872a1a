import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';
import { button, card, cardNames, decision, shows } from '../../support/review-page.ts';
import { shop } from '../../workspace/shop.ts';

const agent = `n=$(wc -l < <root>/turns); echo x >> <root>/turns
if grep -q '<<<<' app.txt; then printf 'one\\ntheirs\\nours\\n' > app.txt; else echo "turn $n" >> app.txt; echo $n > file-$n; fi`;

test('a reviewer goes back, forks, reads what the landing sent back, and sees the commit', async ({ box, page }) => {
  const { flow, start, round, sh, repo } = shop(box, agent);
  box.write('turns', '');
  flow();
  await start();
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=More'));
  await round(2);
  const url = await openCockpit(box, page);
  const dialog = page.getByRole('dialog');
  const approve = () => page.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])').click();
  const showsOnly = (...names) => expect.poll(() => cardNames(page)).toEqual(names);

  await page.goto(`${url}/dag-runs/flow/r/actions`);
  await shows(page, `${repo}, from main at`);
  await button(page, 'Go back').click();
  await dialog.getByRole('textbox').fill('Try another way');
  await expectAccessible(page);
  await button(dialog, 'Go back to round 1').click();
  await button(page, 'Go to round 3').click();
  await shows(page, 'went back to round 1');
  await showsOnly('app.txt', 'file-2');
  expect(box.read('prompts')).toContain('Try another way');

  await button(page, 'Open').click();
  box.sh(`echo hand > ${await dialog.locator('code').innerText()}/other.txt`);
  await button(dialog, 'Done').click();
  await approve();
  await shows(card(page, 'other.txt'), 'A person has edited this file by hand.');

  sh('echo theirs >> app.txt; git commit -qam theirs');
  await approve();
  await shows(
    decision(page),
    'Round 4 was approved, but the change could not land: it conflicts with main in app.txt.',
  );
  await button(page, 'Go to round 5').click();
  await shows(page, 'The landing sent the work back');
  await showsOnly('app.txt');
  expect(await page.locator('main').innerText()).not.toContain('checkout');
  await expectAccessible(page);

  await button(page, 'Fork').click();
  await button(dialog, 'Fork at round 5').click();
  await shows(page, 'This run is a fork of run r');
  await box.succeeds(['stop', 'flow:r']);
  await approve();
  await shows(page, /Landed \w{12} on main/);

  await page.goto(url);
  await shows(page, `Landed ${sh('git rev-parse --short=12 main')} on main.`);
  await shows(page, 'Not landed. The work is on the branch reprise/flow/r.');
  await expectAccessible(page);
  await page.getByText('Not landed.').click();
  await shows(page.getByRole('status'), 'The work is on the branch reprise/flow/r.');
});
