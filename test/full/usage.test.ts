import { expectAccessible, HOSTILE, openCockpit, test } from '../support/browser.ts';
import { button, shows } from '../support/review-page.ts';
import { agent, init, result, review, says, standInClaude, untilGo } from '../usage/stand-in.ts';

test('Cockpit shows an agent at work, what it cost and was denied, and raises a budget', async ({ box, page }) => {
  box.repository({ 'a.txt': 'a' });
  const denial = { tool_name: 'Bash', tool_input: { command: HOSTILE } };
  const edit = '[ $n = 2 ] || echo b > a.txt';
  standInClaude(
    box,
    init,
    says('Reading the cart'),
    untilGo,
    edit,
    says(HOSTILE, 'm2'),
    result({ permission_denials: [denial] }),
  );
  box.workflow(`working_dir: <root>/repo
budget: {usd: 0.3}
steps:
  - {id: fix, ${agent()}}
  - {id: polish, depends: fix, ${agent()}}${review('polish')}`);
  const url = await openCockpit(box, page);
  const started = box.spawn(['start', '--run-id', 'r', 'flow']);
  await box.reaches('running');
  await page.goto(`${url}/dag-runs/flow/r/steps?step=fix`);
  await shows(page, 'says: Reading the cart');
  box.write('go', '');
  await started.ended;

  for (const text of [`says: ${HOSTILE}`, '1,000 tokens, $0.40 · budget $0.30', '1 file changed', 'budget reached']) {
    await shows(page, text);
  }
  await expectAccessible(page);
  await button(page, 'Retry').first().click();
  await page.getByLabel('Budget in dollars').fill('2');
  await button(page, 'Retry run').click();

  await page.getByRole('link', { name: 'Review', exact: true }).click();
  await shows(page, 'No files changed by polish in this round');
  await shows(page, `polish: Bash(${HOSTILE})`);
  await shows(page.getByRole('region', { name: 'Prompt' }), '2,000 tokens, $0.80');
  await expectAccessible(page);
});
