import { expectAccessible, openCockpit, test } from '../../support/browser.ts';
import { agent, dimeAReply, init, standInClaude, works } from '../../usage/stand-in.ts';

test("the board shows the day's spending against its budget, as an estimate", async ({ box, page }) => {
  box.write('home/config.yaml', `budget: {usd_per_day: 0.2}\n${dimeAReply}`);
  standInClaude(box, init, works('a'), works('b'), 'exit 1');
  await box.start(`steps: [{id: fix, ${agent()}}]`);
  await openCockpit(box, page);
  await page.getByText('Last 24 hours: about $0.20 + unknown · budget $0.20').waitFor();
  await expectAccessible(page);
});
