import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { expectAccessible, openCockpit, PHONE, test } from '../../support/browser.ts';
import { callTool, refuse, say } from '../../support/model-script.ts';
import { startModelServer } from '../../support/model-server.ts';
import { agent, init, result, standInClaude } from '../../usage/stand-in.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const plan = (page) => page.getByRole('region', { name: 'Plan' });
const oneLine = (text) => text.replace(/\s+/g, ' ').trim();
const listed = async (page) => (await plan(page).getByRole('listitem').allInnerTexts()).map(oneLine);
const planText = async (page) => oneLine(await plan(page).innerText());
const status = (page, text) => page.getByRole('status', { name: 'Status' }).getByText(text, { exact: true }).waitFor();

/** A command that notes its name, and with `mended` fails until that file is there. */
const work = (name, mended) => `"echo ${name} >> <root>/ran${mended ? `; test -e <root>/${mended}` : ''}"`;

/** Confirms the open dialog, and returns the commands that ran because of it. */
async function confirm(box, page, verb, ending) {
  box.write('ran', '');
  await button(page, verb).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await status(page, ending);
  return readFileSync(`${box.root}/ran`, 'utf8').split('\n').filter(Boolean);
}

test('Retry lists what will run, a succeeded step after a tolerated failure too, and just that runs', async ({
  box,
  page,
}) => {
  box.workflow(`
handler_on: { exit: { run: ${work('exit')} } }
steps:
  - { id: fetch, run: ${work('fetch')} }
  - { id: lint, depends: fetch, run: ${work('lint', 'fixed')}, continue_on: { failure: true } }
  - { id: publish, depends: lint, run: ${work('publish')} }
  - id: each
    depends: fetch
    foreach:
      items: [good, bad]
      steps: [{ id: try, run: "echo \${foreach.item} >> <root>/items; test \${foreach.item} = good -o -e <root>/fixed" }]
`);
  await box.run(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r/steps?step=each`);
  await page.getByText(/Only partly succeeded: step "lint" failed.*; step "each": 1 of 2/).waitFor();
  await page.getByRole('region', { name: 'Step' }).getByText('1 of 2 foreach items failed').waitFor();
  await button(page, 'Retry').click();
  await expect
    .poll(async () => (await listed(page)).sort())
    .toEqual([
      'each was: partly succeeded',
      'each[1]/try was: failed',
      'lint was: failed',
      'onExit handler',
      'publish was: succeeded',
    ]);
  expect(await planText(page)).toMatch(/^5 steps will run.*the run ends as Succeeded$/);
  await expectAccessible(page);
  box.write('fixed', '');
  box.write('items', '');
  expect(await confirm(box, page, 'Retry run', 'Succeeded')).toEqual(['lint', 'publish', 'exit']);
  expect(readFileSync(`${box.root}/items`, 'utf8')).toBe('bad\n');
});

test('Rerun says what each choice comes to, and the run then says why it is not whole', async ({ box, page }) => {
  box.workflow(`
steps:
  - { id: build, run: ${work('build', 'fixed')} }
  - { id: ship, depends: build, run: ${work('ship')}, preconditions: [{ condition: "true" }], approval: {} }
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  box.write('fixed', '');
  const url = await openCockpit(box, page);
  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dag-runs/flow/r/steps?step=build`);
  await button(page, 'Rerun step').click();
  await expect
    .poll(() => listed(page))
    .toEqual(['build was: failed', 'ship was: aborted · if its conditions hold · asks a person']);
  expect(await planText(page)).toMatch(/is approved, the run ends as Succeeded$/);
  await page.getByLabel('Also rerun').uncheck();
  await expect.poll(() => listed(page)).toEqual(['build was: failed']);
  expect(await planText(page)).toMatch(/ends as Partly succeeded step "ship" has not run$/);
  expect(await confirm(box, page, 'Rerun', 'Partly succeeded')).toEqual(['build']);
  await page.getByText('Only partly succeeded: step "ship" has not run').waitFor();
});

test('a retry that would do nothing says so, and cannot be confirmed', async ({ box, page }) => {
  box.workflow(`
steps: [{ id: call, action: dag.run, with: { dag: child } }]
---
name: child
steps: [{ id: a, run: "true" }, { id: b, run: "false", continue_on: { failure: true } }]
`);
  await box.run(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  await page.getByText('Only partly succeeded: step "call": a child run only partly succeeded').waitFor();
  await button(page, 'Retry').click();
  await page.getByText('Nothing would run: run flow:r has nothing to retry').waitFor();
  expect(await button(page, 'Retry run').isDisabled()).toBe(true);
});

test("a child's spent budget is foretold on its parent, and raised on its own page", async ({ box, page }) => {
  const costly = { ...say('Done'), tokens: { prompt: 600, completion: 10 } };
  const model = await startModelServer([costly, costly]);
  onTestFinished(() => model.close());
  box.workflow(`
steps:
  - { id: call, action: dag.run, with: { dag: child } }
  - { id: after, depends: call, run: "true" }
---
name: child
budget: { tokens: 500 }
llm: { provider: local, model: small-model, base_url: "${model.url}" }
steps:
  - { id: draft, action: chat.completion, with: { prompt: Draft } }
  - { id: polish, depends: draft, action: chat.completion, with: { prompt: Polish } }
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  await button(page, 'Retry').click();
  await expect.poll(() => listed(page)).toEqual(['call was: failed', 'polish in child · was: failed · over budget']);
  expect(await planText(page)).toMatch(/ends as Failed .*budget reached/);
  await page.getByRole('link', { name: 'Open child to raise its budget' }).click();
  await page.getByRole('link', { name: 'Child of flow' }).waitFor();
  await button(page, 'Retry').click();
  await page.getByLabel('Budget in tokens').fill('600');
  await page.getByText('must exceed what').waitFor();
  expect(await button(page, 'Retry run').isDisabled()).toBe(true);
  await page.getByLabel('Budget in tokens').fill('2000');
  await expect
    .poll(() => listed(page))
    .toEqual(['call was: failed', 'polish in child · was: failed', 'after was: aborted']);
  await confirm(box, page, 'Retry run', 'Succeeded');
  await box.reaches('succeeded');
});

test('a budget that unreported calls have used up is given again as it is', async ({ box, page }) => {
  box.repository({ 'a.txt': 'a' });
  standInClaude(box, init, `[ -e ${box.root}/fixed ] || exit 1`, result());
  box.workflow(`working_dir: <root>/repo
budget: { usd: 5 }
steps:
  - { id: fix, ${agent()}, retry_policy: { limit: 5, interval_sec: 0 } }
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  box.write('fixed', '');
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  await button(page, 'Retry').click();
  await page.getByText('The same amount allows a few more').waitFor();
  await expect.poll(() => planText(page)).toMatch(/ends as Succeeded$/);
  await confirm(box, page, 'Retry run', 'Succeeded');
  await page.getByText('budget $5.00').waitFor();
});

test('the plan for an agent DAG promises no status', async ({ box, page }) => {
  const model = await startModelServer([callTool('probe'), refuse(400, 'the prompt was blocked')]);
  onTestFinished(() => model.close());
  box.workflow(`
type: agent
llm: { provider: local, model: small-model, base_url: "${model.url}" }
steps: [{ id: probe, run: "true" }]
tasks: [{ name: healthy, description: The cache answers. }]
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  await button(page, 'Retry').click();
  await expect.poll(() => listed(page)).toEqual(['The agent was: failed']);
  expect(await planText(page)).toMatch(/It chooses the other steps, and so decides how the run ends.$/);
});

test('a usage limit says until when, a lost login asks for a person, and Try now goes on', async ({ box, page }) => {
  const info = { status: 'rejected', resetsAt: Math.floor(Date.now() / 1000) + 9000 };
  const limit = `echo '${JSON.stringify({ type: 'rate_limit_event', session_id: 's', rate_limit_info: info })}'`;
  const endings = [
    `${limit}; ${result({ is_error: true })}`,
    result({ is_error: true, api_error_status: 401 }),
    result(),
  ];
  standInClaude(box, init, `case $n in ${endings.map((ending, index) => `${index + 1}) ${ending};;`).join(' ')} esac`);
  box.workflow(`steps: [{id: fix, ${agent()}}]`);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  const tryNow = async () => {
    await button(page, 'Try now').click();
    await button(page.getByRole('dialog'), 'Try now').click();
  };
  await page.goto(url);
  await page.getByText('Waits for a usage limit until').waitFor();
  await page.getByText('Waits for a usage limit until').click();
  await page.getByText('Goes on by itself in 2h').first().waitFor();
  await expectAccessible(page);
  await tryNow();
  await status(page, 'Waiting');

  await page.goto(url);
  await page.getByText('claude is not logged in').waitFor();
  await page.getByRole('region', { name: 'Review' }).getByText('claude is not logged in').click();
  await button(page, 'Try now').waitFor();
  await tryNow();
  await status(page, 'Succeeded');
});
