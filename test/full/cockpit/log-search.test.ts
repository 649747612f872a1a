import { expect } from 'vitest';
import { openCockpit, PHONE, test } from '../../support/browser.ts';

const searchBox = (page) => page.getByRole('searchbox', { name: 'Search the log' });
const shownStream = (page) => page.getByRole('navigation', { name: 'Stream' }).locator('[aria-current]').innerText();

/** The marked text that is within the log's frame, and what follows it. */
function matchInView(page) {
  return page.getByRole('log').evaluate((log) => {
    const frame = log.getBoundingClientRect();
    const marks = [...log.querySelectorAll('mark')].filter((mark) => {
      const { top, bottom } = mark.getBoundingClientRect();
      return top >= frame.top && bottom <= frame.bottom;
    });
    return marks.map((mark) => mark.textContent).join('') + (marks.at(-1)?.nextSibling?.textContent.slice(0, 2) ?? '');
  });
}

test('a search matches the text on screen, in both streams and far into a long line', async ({ box, page }) => {
  const filler = (length) => 'x '.repeat(length / 2);
  box.write('out', `\x1b[31mFAIL\x1b[0m src/x-1\n${filler(20_000)}FAIL src/x-2${filler(90_000)}FAIL src/x-3\n`);
  box.write('err', `${'fine\n'.repeat(500)}${filler(900)}FAIL src/x-4\n${'fine\n'.repeat(500)}only here\n`);
  await box.start('steps: [{ id: check, run: "cat <root>/out; cat <root>/err >&2" }]', ['--quiet']);
  const url = await openCockpit(box, page);
  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dag-runs/flow/r`);
  await searchBox(page).fill('fail src/x');
  for (const number of [1, 2, 3, 4, 1]) {
    await page.getByText(`${number} of 4`).waitFor();
    await expect.poll(() => matchInView(page)).toBe(`FAIL src/x-${number}`);
    expect(await shownStream(page)).toMatch(number === 4 ? /^stderr/ : /^stdout/);
    await searchBox(page).press('Enter');
  }

  await searchBox(page).fill('only here');
  await expect.poll(() => matchInView(page)).toMatch(/^only here/);
  await searchBox(page).fill('[31m');
  await page.getByText('No matches').waitFor();
});

test('a search keeps counting on a live log, and goes on in the next attempt', async ({ box, page }) => {
  box.workflow(`
steps:
  - id: print
    run: |
      after() { until [ -e <root>/$1 ]; do sleep 0.1; done; }
      if [ -e <root>/fail ]; then echo 'needle again'; exit; fi
      echo started; after first; printf 'needle one\\nnee'
      after more; echo dle; seq -f 'needle %g' 1500 >&2
      after fail; exit 1
    retry_policy: { limit: 1, interval_sec: 0 }
`);
  const url = await openCockpit(box, page);
  box.spawn(['start', '--quiet', '--run-id', 'r', 'flow']);
  await box.reaches('running');
  await page.goto(`${url}/dag-runs/flow/r`);
  await page.getByRole('log').getByText('started').waitFor();
  await searchBox(page).fill('needle');
  await page.getByText('No matches').waitFor();
  box.write('first', '');
  await page.getByText('1 of 1', { exact: true }).waitFor();
  box.write('more', '');
  await page.getByText('1 of 1,502', { exact: true }).waitFor();

  box.write('fail', '');
  await expect.poll(() => matchInView(page)).toBe('needle a');
  await page.getByText('1 of 1', { exact: true }).waitFor();
  expect(await searchBox(page).evaluate((box) => box === document.activeElement && box.value)).toBe('needle');
});
