import type { Page } from 'playwright-core';
import { launchChromium } from '../scripts/chromium.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';
import { timed, withServer } from './support/server.ts';

const SIZES = { small: 2 ** 22, huge: 2 ** 30 };
const LINE = '\x1b[32mok\x1b[0m compiling module 1234 of a very large project, with all of its options';
const SCROLLS = 100;
const SCROLL_PIXELS = 800;

/** Cockpit opens a coloured log of 1 GB in Chromium, jumps to its middle and scrolls on from there. */
export function logView({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    for (const [name, size] of Object.entries(SIZES)) {
      const run = `yes '${LINE}' | head -c ${size}; echo last line`;
      scratch.workflow(name, { steps: [{ id: 'talk', run }] });
      scratch.timeCommand('start', '-q', '--run-id', 'r', name);
    }
    const browser = await launchChromium();
    return withServer(scratch, async ({ url, token }) => {
      const page = await browser.newPage({ extraHTTPHeaders: { Authorization: `Bearer ${token}` } });
      const open = (name: string) => (): Promise<number> =>
        timed(async () => {
          await page.goto(`${url}/dag-runs/${name}/r/steps`);
          await page.getByRole('log').getByText('last line').waitFor();
        });
      await open('small')();
      let mostCharacters = 0;
      const scroll = async (): Promise<number> => {
        const { total, characters } = await scrollFromMiddle(page);
        mostCharacters = Math.max(mostCharacters, characters);
        return total / SCROLLS;
      };
      const times = await interleaved(repeats, {
        openSmall: open('small'),
        scrollSmall: scroll,
        openHuge: open('huge'),
        scrollHuge: scroll,
      });
      const ratio = (name: string, huge: number, small: number): Figure => {
        return {
          name,
          value: huge / small,
          unit: '× a 4 MB log',
          atMost: 2,
          detail: `${ms(huge)} against ${ms(small)}`,
        };
      };
      return [
        ratio('Opening a 1 GB log in Cockpit', times.openHuge, times.openSmall),
        ratio('Scrolling it by a screen', times.scrollHuge, times.scrollSmall),
        { name: 'Most of it that is on the page at once', value: mostCharacters / 1000, unit: 'kB', atMost: 200 },
      ];
    }).finally(() => browser.close());
  });
}

/** Each scroll waits until there is a whole screen to move to, and then for the frame that shows it. */
async function scrollFromMiddle(page: Page): Promise<{ total: number; characters: number }> {
  await page.getByRole('slider').fill('50');
  await page.getByRole('log').getByText('last line').waitFor({ state: 'detached' });
  return page.evaluate(`(async () => {
    const log = document.querySelector('[role=log]');
    const began = performance.now();
    let characters = 0;
    for (let scroll = 0; scroll < ${SCROLLS}; scroll += 1) {
      while (log.scrollHeight - log.scrollTop - log.clientHeight < ${SCROLL_PIXELS}) {
        if (performance.now() - began > 120000) throw new Error('the log stopped scrolling');
        await new Promise(requestAnimationFrame);
      }
      log.scrollBy(0, ${SCROLL_PIXELS});
      await new Promise(requestAnimationFrame);
      characters = Math.max(characters, log.textContent.length);
    }
    return { total: performance.now() - began, characters };
  })()`);
}
