import { expect } from 'vitest';
import { overStdio, RUN } from '../mcp/client.ts';
import { expectAccessible, openCockpit, test } from '../support/browser.ts';
import { button, cardNames, comment, decision, reachesRound, shows, startWaiting } from '../support/review-page.ts';

test('sandboxed candidates are compared over MCP and in Cockpit, where a comment goes to the chosen one', async ({
  box,
  page,
}) => {
  const repo = box.repository({ 'app.txt': 'one\n' });
  box.program(
    'coder',
    `name=$(printf '%s' "$*" | sed -n 's/.*--model \\([a-z]*\\).*/\\1/p')
case "$*" in *'Say more'*) echo more >> "$name.txt"; exit;; esac
ls ../../../workspace*/workspace/checkout/app.txt | wc -l > "$name.txt"; git status --short >> "$name.txt"`,
  );
  await startWaiting(
    box,
    `
type: chain
workspace: { repo: "${repo}" }
harnesses: { coder: { binary: coder } }
steps:
  - id: write
    action: harness.run
    with: { provider: coder, prompt: Add a file }
    best_of: [{ model: red }, { model: blue }]
    checks: [test -e app.txt]
  - { id: review, action: human.task, with: { prompt: Which?, push_back: { rewind_to: write } } }
  - { id: land, action: git.land }
`,
  );
  const mcp = await overStdio(box);
  const review = { ...RUN, stepName: 'review' };
  const [{ candidates }] = (await mcp.read({ target: 'review', ...review })).rounds;
  expect(candidates.map(({ name }) => name)).toEqual(['coder:red', 'coder:blue']);
  // It saw one checkout, its own.
  expect((await mcp.read({ uri: candidates[1].diffUri })).diff).toContain('+1\n+?? blue.txt');
  const refused = await mcp.call('execute', { action: 'approve', ...review });
  expect(refused.structuredContent.message).toContain('1 (coder:red), 2 (coder:blue)');
  const unknown = await mcp.call('execute', { action: 'approve', ...review, candidate: 3 });
  expect(unknown.structuredContent.message).toContain('no candidate 3');

  const run = `${await openCockpit(box, page)}/dag-runs/flow/r`;
  await page.goto(`${run}/actions`);
  await page.locator('[data-file]').first().waitFor();
  expect(await cardNames(page)).toEqual(['red.txt']);
  const complete = '/api/v1/dag-runs/flow/r/human-tasks/review/complete?candidate=3';
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
  const answer = await page.evaluate(async (call) => (await fetch(...call)).text(), [complete, post]);
  expect(answer).toContain('no candidate 3');
  const second = page.getByRole('article', { name: 'Candidate 2' });
  await shows(second, '1 file, +2');
  await button(second, 'Show this one').click();
  await comment(page, 'blue.txt', 'added line 1', 'Say more');
  await shows(decision(page), 'candidate 2, coder:blue');
  await expectAccessible(page);
  await button(page, 'Request changes').click();
  await reachesRound(page, run, 2);
  await button(page, 'Go to round 2').click();
  await shows(page, 'Changes since');
  await button(page, 'Complete task').click();
  await box.reaches('succeeded');
  expect(box.sh('cd repo; git ls-files; tail -n 1 blue.txt')).toBe('app.txt\nblue.txt\nmore');
});
