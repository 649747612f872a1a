import { expect } from 'vitest';
import { crash, held, startHeld } from '../../crash/support.ts';
import { expectAccessible, openCockpit, PHONE, test } from '../../support/browser.ts';
import { installAgent, WORKFLOW } from '../../support/review-sample.ts';
import { init, result, standInClaude } from '../../usage/stand-in.ts';

const LOOPS = `
steps:
  - id: implement
    run: |
      until [ -e <root>/go ]; do sleep 0.1; done
      echo x >> <root>/tries
      echo "try $(wc -l < <root>/tries | tr -d ' ')"
    repeat_policy: { repeat: until, condition: "test $(wc -l < <root>/tries) -ge 2", limit: 5 }
  - id: review
    name: Review the work
    depends: implement
    action: human.task
    with:
      prompt: Ready to **merge**?
      push_back:
        rewind_to: implement
        form: { type: object, properties: { feedback: { type: string } } }
`;

const column = (page, name) => page.getByRole('region', { name, exact: true });
const statusOf = (page) => page.getByRole('status', { name: 'Status' }).innerText();
const logText = (page) => page.getByRole('log').innerText();

async function confirm(page, button, verb) {
  await page.getByRole('button', { name: button, exact: true }).click();
  await page.getByRole('dialog').getByRole('button', { name: verb, exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('a run moves across the board without a reload, and the keyboard reaches its review', async ({ box, page }) => {
  box.workflow(LOOPS);
  const url = await openCockpit(box, page);
  await page.getByText('All caught up').waitFor();
  await expectAccessible(page);

  box.spawn(['start', '--run-id', 'r', 'flow']);
  await column(page, 'Running').getByText('flow').waitFor();
  box.write('go', '');
  await column(page, 'Review').getByText('Ready to merge?').waitFor();
  await expect.poll(() => page.title()).toBe('(1) Cockpit · Reprise');
  await expectAccessible(page);

  await page.keyboard.press('r');
  await page.waitForURL(`${url}/dag-runs/flow/r/actions?step=review`);
  await page.goBack();
  await box.succeeds(box.decision('complete', 'review'));
  await column(page, 'Done').getByText('flow').waitFor();
  expect(await column(page, 'Review').getByRole('link').count()).toBe(0);
});

test('the board says when the server is gone, and catches up when it is back', async ({ box, page }) => {
  const url = await openCockpit(box, page);
  await page.getByText('All caught up').waitFor();
  box.children.at(-1).kill();
  await page.getByText('Reconnecting').waitFor();
  await box.start('steps: [{ run: "true" }]');
  box.spawn(['server', '--port', new URL(url).port]);
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await column(page, 'Done').getByText('flow').waitFor();
});

test('the graph draws both loops, and every attempt and round can be read', async ({ box, page }) => {
  box.write('go', '');
  await box.start(LOOPS);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  const graph = column(page, 'Graph');
  await graph.getByText('2 of 5').waitFor();
  expect(await graph.getByLabel('push-back from Review the work to implement').count()).toBe(1);
  expect(await graph.getByLabel('repeat from implement to implement').count()).toBe(1);

  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Cover the empty case'));
  await graph.getByText('sent back 1×').waitFor();
  const rounds = page.getByRole('list', { name: 'Rounds' });
  await expect.poll(() => rounds.innerText()).toMatch(/Round 1.*Cover the empty case.*Round 2.*Open/s);
  await expectAccessible(page);

  await graph.getByRole('link', { name: /implement/ }).click();
  await expect.poll(() => logText(page)).toMatch(/^try 3\s*$/);
  for (const attempt of [1, 2]) {
    await page.getByRole('link', { name: `Attempt ${attempt}` }).press('Enter');
    await expect.poll(() => logText(page)).toMatch(new RegExp(`^try ${attempt}\\s*$`));
  }
  await page.reload();
  await expect.poll(() => logText(page)).toMatch(/^try 2\s*$/);
  await expectAccessible(page);
});

test("on a phone, a round's heading wraps beside its usage, and its prompt is rendered", async ({ box, page }) => {
  standInClaude(box, init, result());
  await box.start(`type: chain
steps:
  - {action: harness.run, with: {provider: claude, prompt: Work}}
  - {id: ask, action: human.task, with: {prompt: Ready to **merge**?}}`);
  const url = await openCockpit(box, page);
  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dag-runs/flow/r`);
  const rounds = page.getByRole('list', { name: 'Rounds' });
  await rounds.getByText(/\d tokens/).waitFor();
  const { width, height } = await rounds.getByText(/^Open/).boundingBox();
  expect(width).toBeGreaterThan(height);
  expect(await page.getByRole('main').innerText()).not.toContain('**');
});

test('a run is stopped, retried, rerun from a step and run again', async ({ box, page }) => {
  box.workflow(`
steps:
  - { id: first, run: "echo first >> <root>/ran" }
  - { id: second, depends: first, run: "until [ -e <root>/go ]; do sleep 0.1; done; echo second >> <root>/ran" }
`);
  const url = await openCockpit(box, page);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  await column(page, 'Running').getByRole('link').click();
  await page.getByRole('navigation', { name: 'Steps' }).getByRole('link', { name: 'Running second' }).waitFor();
  await confirm(page, 'Stop', 'Stop run');
  await expect.poll(() => statusOf(page)).toBe('Aborted');

  box.write('go', '');
  await confirm(page, 'Retry', 'Retry run');
  await expect.poll(() => statusOf(page)).toBe('Succeeded');
  expect(box.lines('ran')).toEqual(['first', 'second']);

  await confirm(page, 'Rerun step', 'Rerun');
  await expect.poll(() => box.lines('ran')).toEqual(['first', 'second', 'second']);

  await confirm(page, 'Run again', 'Start new run');
  await expect.poll(() => box.lines('ran').slice(3)).toEqual(['first', 'second']);
  expect(page.url()).not.toContain(`${url}/dag-runs/flow/r/`);
});

test('child runs and loop items lead to their own logs', async ({ box, page }) => {
  box.workflow(`
steps:
  - id: each
    foreach: { items: [red, blue], steps: [{ id: paint, run: "echo painting \${foreach.item}" }] }
  - { id: call, depends: each, action: dag.run, with: { dag: inner } }
---
name: inner
steps:
  - { id: wait, run: "until [ -e <root>/go ]; do sleep 0.1; done" }
  - { id: fail, depends: wait, run: "echo fine; echo the reason >&2; exit 3" }
`);
  await openCockpit(box, page);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  await column(page, 'Running').getByRole('link').click();
  await page.getByRole('navigation', { name: 'Child runs' }).getByRole('link', { name: 'Running inner' }).click();
  await page.getByRole('heading', { name: 'inner' }).waitFor();
  box.write('go', '');
  await expect.poll(() => statusOf(page)).toBe('Failed');
  await expect.poll(() => logText(page)).toContain('the reason');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Child of flow' }).click();
  await page.getByRole('navigation', { name: 'Steps' }).getByRole('link', { name: 'each' }).click();
  await page.getByRole('navigation', { name: 'Items' }).getByRole('link').nth(1).click();
  await expect.poll(() => logText(page)).toContain('painting blue');
});

test('nothing of a run whose process has died is shown as running', async ({ box, page }) => {
  const url = await openCockpit(box, page, { command: 'server' });
  const engine = await startHeld(
    box,
    `steps: [{id: each, foreach: {items: [1], steps: [{id: call, action: dag.run, with: {dag: child}}]}}]
---
name: child
steps: [{run: "${held}"}]`,
  );
  await page.goto(`${url}/dag-runs/flow/r`);
  await expect.poll(() => statusOf(page)).toBe('Running');
  await crash(engine);
  await expect.poll(() => statusOf(page)).toBe('Interrupted');
  for (const path of ['dag-runs/flow/r', 'dag-runs/flow/r/steps?step=each[0]/call', 'dag-runs', 'dags']) {
    await page.goto(`${url}/${path}`);
    await page.getByRole('img', { name: 'Interrupted' }).first().waitFor();
    await expect.poll(() => page.locator('main .spin').count(), { message: path }).toBe(0);
  }
  await page.goto(`${url}/dag-runs/flow/r`);
  await page.getByRole('button', { name: 'Retry' }).click();
  const planned = page.getByRole('region', { name: 'Plan' });
  await expect.poll(() => planned.innerText()).toMatch(/^3 steps will run.*each\[0\]\/call.*in child.*Succeeded$/s);
});

test('a page says once that its run has reported no usage', async ({ box, page }) => {
  installAgent(box);
  await box.start(WORKFLOW);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  await page.getByRole('list', { name: 'Rounds' }).waitFor();
  expect(await page.getByText('tokens unknown').count()).toBe(1);
});
