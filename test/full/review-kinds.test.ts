import { expect, onTestFinished } from 'vitest';
import { expectAccessible, expectInert, HOSTILE, openCockpit, test } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { besides, button, card, comment, decision, note, shows, startWaiting } from '../support/review-page.ts';
import { FEEDBACK_FORM, installAgent, PLAN, WORKFLOW } from '../support/review-sample.ts';

async function open(box, page, yaml) {
  await startWaiting(box, yaml);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dag-runs/flow/r/actions`);
  await decision(page).waitFor();
  return url;
}

test('a plan is rendered, takes comments, and opens on its changes in the next round', async ({ box, page }) => {
  box.write('plan.0', PLAN);
  box.write('plan.1', PLAN.replace('## Steps', '## Risks\n\nNone.\n\n$&'));
  await open(
    box,
    page,
    `steps:
  - {id: plan, run: 'printf %s "$feedback" > <root>/feedback; cat <root>/plan.$(printenv DAG_PUSHBACK_ITERATION || echo 0)', stdout: {artifact: plan.md}}
  - id: approve_plan
    depends: plan
    action: human.task
    with: {prompt: Approve the plan?, artifacts: [plan.md], push_back: {rewind_to: plan, form: ${FEEDBACK_FORM}}}`,
  );
  await page.getByRole('heading', { name: 'Accept empty files' }).waitFor();
  await comment(page, 'plan.md', 'line 9', 'Tabs too.');
  await expectAccessible(page);
  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').click();
  expect(box.read('feedback')).toBe('plan.md:9\n>    - Spreadsheets pad them with spaces.\nTabs too.');

  await button(page, 'Comment on added line 5').waitFor();
  await expect.poll(() => besides(page, 'Tabs too.')).toBe('- Spreadsheets pad them with spaces.');
  await button(page, 'Rendered').click();
  await shows(page.getByRole('listitem').filter({ hasText: 'pad them' }).last(), 'Tabs too.');
});

test('typed forms, several tasks in a run, and then the next run that waits', async ({ box, page }) => {
  const yaml = `type: graph
steps:
  - id: price
    action: human.task
    with:
      prompt: Set the terms.
      form:
        type: object
        required: [discount, constructor]
        properties:
          discount: {type: integer, title: Discount, maximum: 30}
          constructor: {type: boolean, title: Rush}
          tier: {oneOf: [{const: 1, title: Basic}, {const: 2, title: Plus}], default: 1}
  - {id: legal, action: human.task, with: {prompt: Is it lawful?}}
  - id: bill
    depends: [price, legal]
    run: echo \${steps.price.outputs.discount} \${steps.price.outputs.constructor} \${steps.price.outputs.tier} > <root>/bill`;
  await startWaiting(box, 'steps: [{id: other, action: human.task, with: {prompt: Another run.}}]', 'o', 'older');
  await open(box, page, yaml);
  expect(await page.getByRole('navigation', { name: 'Tasks' }).getByRole('link').count()).toBe(2);
  await page.getByLabel('Discount').fill('31');
  await page.getByLabel('Rush').selectOption('No');
  await page.getByLabel('tier').selectOption('Plus');
  await button(page, 'Complete task').click();
  await expectAccessible(page);
  await page.getByLabel('Discount').fill('15');
  await button(page, 'Complete task').dblclick();

  await shows(page, 'Is it lawful?');
  await page.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])').waitFor();
  await page.keyboard.press('Shift+A');
  await shows(page, 'Another run.');
  await shows(page, 'Completed legal. This is the last that waits.');
  await box.reaches('succeeded');
  expect([box.read('bill'), (await box.status('older', 'o')).status]).toEqual(['15 false 2\n', 'waiting']);
});

test('a gate in a child run is pushed back and approved, and another is rejected', async ({ box, page }) => {
  await open(
    box,
    page,
    `steps:
  - {id: call, action: dag.run, with: {dag: inner}}
  - {id: ship, depends: call, run: 'true', approval: {prompt: Ship it?}}
---
name: inner
steps:
  - id: draft
    run: echo "draft $feedback"
    stdout: {artifact: draft.txt}
    approval: {prompt: Send the draft?, input: [feedback, ticket], required: [ticket]}
  - {id: send, depends: draft, run: 'echo $ticket > <root>/ticket'}`,
  );
  await shows(page, 'inner › draft');
  await note(page).fill('shorter');
  await page.getByLabel('ticket').fill('T-1');
  await expectAccessible(page);
  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').click();
  await shows(card(page, 'draft.txt'), 'draft shorter');
  await page.getByLabel('ticket').fill('T-2');
  await button(page, 'Approve').click();

  await page.getByRole('link', { name: 'ship' }).click();
  await shows(page, 'Ship it?');
  await button(page, 'Reject').click();
  await page.getByLabel('Reason').fill('Not this week.');
  await button(page, 'Reject and end the run').click();
  await box.reaches('rejected');
  await shows(page.getByRole('region', { name: 'Earlier feedback' }), 'Not this week.');
  expect(box.read('ticket')).toBe('T-2\n');
});

test('an agent’s question is answered', async ({ box, page }) => {
  const model = await startModelServer([
    { calls: [{ name: 'ask_user', args: { question: `Which **region**? ${HOSTILE}` } }] },
    { calls: [{ name: 'set_task_status', args: { task: 'pick', status: 'completed', reason: 'Chosen.' } }] },
  ]);
  onTestFinished(() => model.close());
  await open(
    box,
    page,
    `type: agent
llm: {provider: local, model: m, base_url: "${model.url}"}
tasks: [{name: pick, description: A region is chosen.}]
steps: [{id: deploy, description: Deploys., run: 'true'}]`,
  );
  await shows(page, `Which region? ${HOSTILE}`);
  await page.getByRole('textbox', { name: 'answer' }).fill('Frankfurt');
  await expectAccessible(page);
  await page.keyboard.press('Control+Enter');
  await box.reaches('succeeded');
  expect(model.requests.at(-1).text).toContain('answer: Frankfurt');
});

test('hostile text in every field and file stays text', async ({ box, page }) => {
  const name = '<img src=x onerror=window.pwned=1 data-hostile>';
  const markdown = `${HOSTILE}\n\n[script](javascript:window.pwned=1) [local](/api/v1/auth/logout) [web](https://example.invalid/)\n\n![pixel](https://example.invalid/p.png)\n`;
  const files = {
    'plan.md': markdown,
    'deep.md': `${'>'.repeat(5000)} deep`,
    'slow.md': `${']'.repeat(90_000)} slow`,
    'page.html': HOSTILE,
    'test.log': `\x1b]8;;javascript:window.pwned=1\x07${HOSTILE}\x1b[31m red`,
    'chart.svg':
      '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.pwned=1"><script>top.pwned=1</script></svg>',
    'change.diff': `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@ ${HOSTILE}\n-a\n+${HOSTILE}\n`,
    [`${name}.txt`]: HOSTILE,
  };
  for (const [path, content] of Object.entries(files)) box.write(`files/${path}`, content);
  installAgent(box, { a: '' }, [{ [`${name}.js`]: `${HOSTILE}\nif (admin\u202e) {}\n`, ['__proto__']: 'x\n' }]);
  const text = { type: 'string', title: HOSTILE, description: HOSTILE };
  const form = {
    type: 'object',
    title: HOSTILE,
    description: HOSTILE,
    properties: { submit: text, pick: { enum: [HOSTILE] } },
  };
  const pushBack = { rewind_to: 'work', form: { type: 'object', properties: { feedback: text } } };
  const steps = [
    { id: 'work', action: 'harness.run', with: { provider: 'agent', prompt: 'Work.' } },
    { id: 'copy', depends: 'work', run: 'cp <root>/files/* "${DAG_RUN_ARTIFACTS_DIR}"' },
    {
      id: 'review',
      name,
      depends: 'copy',
      action: 'human.task',
      with: { prompt: markdown, form, artifacts: Object.keys(files), push_back: pushBack },
    },
  ];
  const url = await open(
    box,
    page,
    JSON.stringify({ working_dir: '<root>/repo', harnesses: { agent: { binary: 'agent' } }, steps }),
  );

  for (const path of ['plan.md', 'page.html', 'test.log', `${name}.txt`, `${name}.js`])
    await shows(card(page, path), HOSTILE);
  await shows(card(page, 'deep.md'), '> deep');
  await shows(card(page, 'slow.md'), '] slow');
  await shows(card(page, `${name}.js`), 'U+202E');
  await button(page, 'Show the patch').click();
  await shows(card(page, name), HOSTILE);
  const image = card(page, 'chart.svg').getByRole('img', { name: 'chart.svg' });
  await image.scrollIntoViewIfNeeded();
  await expect.poll(() => image.evaluate((element) => element.naturalWidth)).toBe(9);
  const links = await page.locator('.markdown a').evaluateAll((all) => all.map((link) => link.href));
  expect(new Set(links)).toEqual(new Set(['https://example.invalid/', 'https://example.invalid/p.png']));

  await comment(page, `${name}.js`, 'added line 1', HOSTILE);
  await decision(page).getByPlaceholder(HOSTILE).fill(HOSTILE);
  await expectAccessible(page);
  await button(page, 'Request changes').click();
  await button(page, 'Go to round 2').click();
  await shows(page.getByRole('article', { name: 'Comment from round 1' }), HOSTILE);
  await expectInert(page);
  expect(box.read('prompt.2')).toContain(`${HOSTILE}\n\n${name}.js:1\n> ${HOSTILE}\n${HOSTILE}`);

  const content = `${url}/api/v1/dag-runs/flow/r/reviews/content?step=review&round=1&origin=artifact&path=`;
  expect((await page.request.get(`${content}page.html`)).headers()).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-security-policy': expect.stringContaining('sandbox'),
  });
  expect((await page.request.get(`${content}..%2F..%2Fprompt.1`)).status()).toBe(404);
  expect((await fetch(`${content}page.html`)).status).toBe(401);
});

test('a viewer reads the evidence, and is offered neither comments nor decisions', async ({ box, page }) => {
  installAgent(box);
  const url = await open(box, page, WORKFLOW);
  const { stdout } = await box.succeeds([
    'keys',
    'link',
    '--role',
    'viewer',
    '--page',
    '/dag-runs/flow/r/actions',
    'guest',
  ]);
  await page.goto(url + /\/login\S+/.exec(stdout)[0]);
  await shows(decision(page), 'read this review, but not decide it');
  await shows(card(page, 'src/import/parse.ts'), "if (text === '')");
  expect(await page.getByRole('button', { name: /Comment on|Complete task|Request changes/ }).count()).toBe(0);
  await expectAccessible(page);
});
