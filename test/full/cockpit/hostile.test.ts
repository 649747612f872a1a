import { expect } from 'vitest';
import { expectAccessible, expectInert, HOSTILE, openCockpit, PHONE, test } from '../../support/browser.ts';

const TEXT = `${HOSTILE}${'w'.repeat(300)}`;
const STEP = `${HOSTILE} 100%25 a/b?c#d`;
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const FILES = {
  'page.html': HOSTILE,
  'notes.md': `# Notes\n\n${HOSTILE}\n\n[link](javascript:window.pwned=1) ![image](/api/v1/health)`,
  'change.diff': `+${HOSTILE}\n`,
  'a <b data-hostile> 100%25 #?.txt': TEXT,
  'drawing.svg':
    '<svg xmlns="http://www.w3.org/2000/svg" onload="window.pwned=1"><script>window.pwned=1</script></svg>',
  'deep/pixel.png': Buffer.from(PIXEL, 'base64'),
};

const WORKFLOW = {
  description: TEXT,
  params: [{ name: 'NOTE', type: 'string', default: TEXT, description: TEXT }],
  steps: [
    { name: STEP, description: TEXT, run: `cp -R <root>/files/. "$DAG_RUN_ARTIFACTS_DIR"\nprintf '%s\\n' "$NOTE"` },
    {
      id: 'review',
      depends: [STEP],
      action: 'human.task',
      with: {
        prompt: TEXT,
        push_back: { rewind_to: STEP, form: { type: 'object', properties: { feedback: { type: 'string' } } } },
      },
    },
  ],
};

test('text from a run stays text on every page, and cannot widen a phone', async ({ box, page }) => {
  for (const [name, content] of Object.entries(FILES)) box.write(`files/${name}`, content);
  expect((await box.start(JSON.stringify(WORKFLOW, null, 1))).stderr).not.toContain('rror:');
  const url = await openCockpit(box, page);
  await box.succeeds(box.decision('push-back', 'review', '--input', `feedback=${TEXT}`));
  await page.getByText('Round 2').waitFor();

  const check = async (where = page.getByRole('main')) => {
    await where.getByText(HOSTILE).first().waitFor({ state: 'attached' });
    await expectInert(page);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBe(PHONE.width);
  };
  await page.setViewportSize(PHONE);
  const run = '/dag-runs/flow/r';
  for (const path of ['/', '/dag-runs', '/dags', '/dags/flow/spec', `${run}/spec`, '/dags/flow']) {
    await page.goto(url + path);
    await check();
  }
  await page.getByRole('button', { name: 'Start' }).click();
  await check(page.getByRole('dialog'));

  await page.goto(`${url}${run}/steps`);
  await check(page.getByRole('list', { name: 'Rounds' }));
  await page.getByRole('navigation', { name: 'Steps' }).getByText(STEP).click();
  await check(page.getByRole('log'));
  await page.getByRole('link', { name: 'Run log' }).click();
  await page.waitForURL('**/log');
  await check(page.getByRole('log'));

  await page.getByRole('link', { name: 'Artifacts' }).click();
  const preview = page.getByRole('region', { name: 'Preview' });
  for (const name of Object.keys(FILES)) {
    await page.getByRole('navigation', { name: 'Artifacts' }).getByTitle(name).click();
    await preview.getByRole('heading', { name }).waitFor();
    await preview.getByRole('link', { name: 'Download' }).waitFor();
    if (name.endsWith('.png'))
      await expect.poll(() => preview.locator('img').evaluate((img) => img.naturalWidth)).toBe(1);
    else if (name.endsWith('.svg')) await expectInert(page);
    else await check(preview);
    expect(await preview.locator('a[href^="javascript"], iframe, img[src*="health"]').count()).toBe(0);
  }
});
