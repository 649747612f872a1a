import { expect, onTestFinished } from 'vitest';
import { expectAccessible, openCockpit, PHONE, test } from '../../support/browser.ts';
import { callTool, refuse, say } from '../../support/model-script.ts';
import { startModelServer } from '../../support/model-server.ts';

const nav = (page, name) => page.getByRole('navigation', { name, exact: true });
const link = (within, name) => within.getByRole('link', { name });
const logText = (page) => page.getByRole('log').innerText();

async function modelSaying(replies) {
  const model = await startModelServer(replies);
  onTestFinished(() => model.close());
  return `llm: { provider: local, model: small-model, base_url: "${model.url}" }`;
}

test('after a retry, earlier attempts keep their verdicts, items and children', async ({ box, page }) => {
  box.write('check', `test -e ${box.root}/fixed || { printf '\\033[31mFAIL\\033[0m cart\\n'; exit 1; }`);
  box.workflow(`
steps:
  - id: fix
    run: echo working
    repeat_policy: { repeat: until, condition: "sh <root>/check", limit: 2, on_limit: fail }
  - id: each
    foreach:
      items: [a]
      steps: [{ id: try, run: "test -e <root>/fixed && echo mended || { echo broken; exit 1; }" }]
  - { id: call, action: dag.run, with: { dag: child } }
---
name: child
steps: [{ id: look, run: "test -e <root>/fixed && echo after || echo before" }]
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  box.write('fixed', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  for (const step of ['each', 'call']) await box.succeeds(['retry', '--run-id', 'r', '--step', step, 'flow']);
  const url = await openCockpit(box, page);
  const attempts = nav(page, 'Attempts');

  await page.goto(`${url}/dag-runs/flow/r/steps?step=fix`);
  await link(attempts, 'Succeeded Attempt 3').waitFor();
  await link(attempts, 'Check failed Attempt 2').click();
  const check = page.getByRole('region', { name: 'Check' });
  await expect.poll(() => check.innerText()).toMatch(/^The check failed.*exit status 1.*FAIL cart/s);
  expect(await page.getByRole('region', { name: 'Step', exact: true }).innerText()).toMatch(/^fix\s+Check failed/);
  await expectAccessible(page);

  await page.goto(`${url}/dag-runs/flow/r/steps?step=each`);
  await link(nav(page, 'Items'), 'Succeeded try').waitFor();
  await link(attempts, 'Failed Attempt 1').click();
  await link(nav(page, 'Items'), 'Failed try').click();
  await expect.poll(() => logText(page)).toMatch(/^broken/);
  await page.reload();
  await expect.poll(() => logText(page)).toMatch(/^broken/);
  await page.setViewportSize(PHONE);

  await page.goto(`${url}/dag-runs/flow/r/steps?step=call&attempt=1`);
  await link(nav(page, 'Child runs'), 'child').click();
  await expect.poll(() => logText(page)).toMatch(/^before/);
});

test('a run says why its preconditions aborted it, and a retry keeps its earlier handlers', async ({ box, page }) => {
  box.workflow(`
preconditions: test -e <root>/fixed
handler_on:
  abort: { run: echo turned away }
  exit: { run: echo ended $DAG_RUN_STATUS }
steps: [{ id: work, run: "true" }]
`);
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r`);
  const reason = page.getByText(/Aborted by its preconditions: condition was not met: .*test -e/);
  await reason.waitFor();

  box.write('fixed', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  await page.goto(`${url}/dag-runs/flow/r/steps?step=onExit`);
  await expect.poll(() => logText(page)).toMatch(/^ended succeeded/);
  expect(await reason.count()).toBe(0);
  await link(nav(page, 'Attempts'), 'Attempt 1').click();
  await expect.poll(() => logText(page)).toMatch(/^ended aborted/);
  await link(nav(page, 'Steps'), 'onAbort (earlier)').click();
  await expect.poll(() => logText(page)).toMatch(/^turned away/);
});

test('among 215 attempts, the failed one and the latest are in sight', async ({ box, page }) => {
  await box.start(
    `
steps:
  - id: poll
    run: test \${context.step.repeat_index} != 205
    repeat_policy: { repeat: while, exit_code: [0, 1], limit: 215 }
`,
    ['--quiet'],
  );
  const url = await openCockpit(box, page);
  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dag-runs/flow/r`);
  const attempts = nav(page, 'Attempts');
  await link(attempts, 'Failed Attempt 206').waitFor();
  expect(await attempts.locator('[aria-current]').innerText()).toMatch(/^Attempt 215/);
  await page.goto(`${url}/dag-runs/flow/r/steps?step=poll&attempt=100`);
  expect(await attempts.locator('[aria-current]').innerText()).toMatch(/^Attempt 100/);
});

test("the timeline leads to each decision's own attempt, and to the child that failed", async ({ box, page }) => {
  const done = callTool('set_task_status', { task: 'healthy', status: 'completed', reason: 'It answers.' });
  box.workflow(`
type: agent
${await modelSaying([callTool('probe'), callTool('probe'), callTool('fan'), done])}
steps:
  - id: probe
    run: echo x >> <root>/tries; echo "try $(grep -c x <root>/tries)"; test $(grep -c x <root>/tries) -gt 2
    retry_policy: { limit: 1, interval_sec: 0 }
  - { id: fan, action: dag.run, with: { dag: child }, parallel: [good, bad] }
tasks: [{ name: healthy, description: The cache answers. }]
---
name: child
params: [ITEM]
steps: [{ run: 'test "$1" = good' }]
`);
  await box.run(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  const decisions = page.getByRole('region', { name: 'Decisions' });
  await page.goto(`${url}/dag-runs/flow/r`);
  await link(decisions, 'probe').first().waitFor();
  await link(decisions, 'probe').first().click();
  await expect.poll(() => logText(page)).toMatch(/^try 2/);
  await page.goBack();
  await link(decisions, '2 child runs').click();
  await link(nav(page, 'Child runs'), /^Failed child.*bad/).waitFor();
});

test('Chat shows each execution of a repeated step, and the one that failed', async ({ box, page }) => {
  box.workflow(`
${await modelSaying([say('First draft'), say('Second draft'), refuse(400, 'the prompt was blocked')])}
steps:
  - id: write
    action: chat.completion
    with: { prompt: "Write draft \${context.step.repeat_index}" }
    repeat_policy: { repeat: while, limit: 5 }
`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  const url = await openCockpit(box, page);
  await page.setViewportSize(PHONE);
  await page.goto(`${url}/dag-runs/flow/r`);
  await link(page, 'Read the conversation').click();
  const messages = () => page.getByRole('region', { name: 'Messages' }).innerText();
  await expect.poll(messages).toMatch(/^User\s+Write draft 2\s*$/);
  await page.getByRole('alert').getByText('the prompt was blocked').last().waitFor();
  await link(nav(page, 'Attempts'), 'Attempt 1').click();
  await expect.poll(messages).toMatch(/Write draft 0.*First draft/s);
  await expectAccessible(page);
});
