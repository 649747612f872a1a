import axe from 'axe-core';
import { expect } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { eventually, test as sandboxTest } from './sandbox.ts';

export const PHONE = { width: 390, height: 844 };

/** Markup that leaves a mark if a page ever treats it as more than text. The `page` fixture looks for the mark. */
export const HOSTILE = `<img src=x onerror=window.pwned=1 data-hostile><script data-hostile>window.pwned=1</script>`;

/** Starts the server with its scheduler, and signs the page in through the link that it prints. Returns its URL. */
export async function openCockpit(box, page, { command = 'start-all', ...options } = {}) {
  const { output } = box.spawn([command, '--port', '0'], options);
  const [link, url] = await eventually('the login link', () =>
    /(http:\/\/\S+)\/login#\S+/.exec(output.stdout + output.stderr),
  ).catch((error) => {
    throw new Error(`${error.message}\n${output.stderr}`);
  });
  await page.goto(link);
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  return url;
}

/** Fails on any serious or critical fault that axe finds in the page as it stands, in either theme. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
    const faults = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}\n${node.failureSummary}`));
    expect(faults, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}

/** Fails if `HOSTILE` has become markup or has run. */
export async function expectInert(page) {
  expect(await page.locator('[data-hostile]').count()).toBe(0);
  expect(await page.evaluate('window.pwned')).toBeUndefined();
}

/**
 * `test`, with a `box` and a `page`. A test fails if its page throws, breaks the content security policy or asks
 * another host for anything.
 */
export const test = sandboxTest.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: 'file' },
  ],
  page: async ({ browser }, use) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, reducedMotion: 'reduce' });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()));
    await use(page);
    if (!page.isClosed()) await expectInert(page);
    await context.close();
    expect(faults).toEqual([]);
  },
});
