import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';

const LINES = 300_000;

/** The numbers of the lines that are in view, and of all that are on the page. */
function numbersIn(page) {
  return page.getByRole('log').evaluate((log) => {
    const all = log.textContent.match(/(?<=^line )\d+/gm)?.map(Number) ?? [];
    const top = Math.max(0, Math.round((log.scrollTop - 8) / 20));
    return { all, visible: all.slice(top, top + Math.floor(log.clientHeight / 20) + 1) };
  });
}

test('a long log opens at its end, scrolls without a gap or a jump, and is searched whole', async ({ box, page }) => {
  await box.start(
    `
steps:
  - id: print
    run: |
      awk 'BEGIN { for (i = 1; i <= ${LINES}; i++) print "line " i " of a log that is long enough to page" (i % 100000 == 7 ? " Needle" : "") }'
`,
    ['--quiet'],
  );
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  const log = page.getByRole('log');
  const visible = async () => (await numbersIn(page)).visible;
  await expect.poll(visible).toContain(LINES);
  await expectAccessible(page);

  await log.press('Home');
  await expect.poll(visible).toContain(1);
  await page.getByRole('slider').fill('50');
  await expect.poll(async () => Math.abs((await visible())[0] - LINES / 2)).toBeLessThan(2000);

  let [top] = await visible();
  for (const lines of [...Array(45).fill(50), ...Array(35).fill(-50)]) {
    const hasRoom = ({ all }) => all[0] <= top - 50 && all.at(-1) >= top + 72;
    await expect.poll(async () => hasRoom(await numbersIn(page)), { interval: 10 }).toBe(true);
    await log.evaluate((element, by) => element.scrollBy(0, by * 20), lines);
    top += lines;
    const { all, visible } = await numbersIn(page);
    expect(visible[0]).toBe(top);
    expect(all.at(-1) - all[0] + 1).toBe(all.length);
    expect(all.length).toBeLessThan(2500);
  }

  await page.keyboard.press('/');
  await page.keyboard.type('needle');
  for (const [index, line] of [7, 100_007, 200_007, 7].entries()) {
    await page.getByText(`${(index % 3) + 1} of 3`).waitFor();
    await expect.poll(visible).toContain(line);
    expect(await log.locator('mark').innerText()).toBe('Needle');
    await page.keyboard.press('Enter');
  }
  await page.keyboard.type('s');
  await page.getByText('No matches').waitFor();
});

test('a live log is coloured and followed, until the reader scrolls up', async ({ box, page }) => {
  box.workflow(`
steps:
  - id: print
    run: |
      printf '\\033[31mred\\033[0m 10%%\\n'
      for batch in 1 2 3; do
        until [ -e <root>/go$batch ]; do sleep 0.1; done
        seq -f 'line %g' \${batch}01 \${batch}99
      done
      until [ -e <root>/end ]; do sleep 0.1; done
`);
  await openCockpit(box, page);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  await page.getByRole('region', { name: 'Running' }).getByRole('link').click();
  const log = page.getByRole('log');
  const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);
  expect(await colourOf(log.getByText('red', { exact: true }))).not.toBe(await colourOf(log));
  const gap = () => log.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight);

  box.write('go1', '');
  await log.getByText('line 199').waitFor();
  expect(await gap()).toBeLessThan(4);

  await log.press('PageUp');
  await expect.poll(gap).toBeGreaterThan(100);
  box.write('go2', '');
  await log.getByText('line 299').waitFor();
  expect(await gap()).toBeGreaterThan(1900);

  await log.press('End');
  await expect.poll(gap).toBeLessThan(4);
  box.write('go3', '');
  await log.getByText('line 399').waitFor();
  expect(await gap()).toBeLessThan(4);
  box.write('end', '');
  await page.getByText('Live', { exact: true }).waitFor({ state: 'detached' });
});
