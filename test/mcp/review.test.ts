import { execFileSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { FEEDBACK, overHttp, overStdio, REVIEW, RUN, WAIT } from './client.ts';

const STEP = { ...RUN, stepName: 'review' };

/** A stand-in agent, whose script is run in a checkout, and a task that lists these files. */
async function upForReview(box, script, artifacts) {
  box.repository({ 'app.txt': 'one\ntwo\n' });
  box.program('coder', script);
  const { code, stderr } = await box.start(`
harnesses: {coder: {binary: coder}}
working_dir: <root>/repo
artifacts: {enabled: true}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - id: review
    depends: work
    action: human.task
    with: {prompt: Ready?, artifacts: [${artifacts}], push_back: {rewind_to: work, form: ${FEEDBACK}}}
`);
  expect(code, stderr).toBe(0);
}

const CODER = `
case "$1" in *again*) word=second;; *) word=first;; esac
echo $word >> app.txt; echo "$word passed" > "$DAG_RUN_ARTIFACTS_DIR/test.log"`;

for (const transport of ['stdio', 'http']) {
  for (const year of [2025, 2026]) {
    test(`over ${transport}, a client of ${year} finds a run, reads its diff, pushes back and completes`, async ({
      box,
    }) => {
      await upForReview(box, CODER, 'test.log');
      const api = transport === 'http' && (await (await startServer(box)).withKey('chat'));
      const mcp = await (api ? overHttp(api, year) : overStdio(box, year));

      const { items } = await mcp.read({ target: 'runs', query: 'status=7' });
      expect(items).toMatchObject([{ ...RUN, statusLabel: 'waiting', waiting: [{ stepName: 'review', round: 1 }] }]);
      const [{ uri }] = items;
      await mcp.subscribe(uri);
      await eventually('news of round 1', () => mcp.updates.length === 1);
      const first = await mcp.read({ uri });
      const task = first.steps[1].humanTask;
      expect(task).toMatchObject({ prompt: 'Ready?', round: 1, iteration: 0, earlierFeedback: [] });
      expect(task).toMatchObject({ artifacts: ['test.log'], feedbackForm: { required: ['feedback'] } });
      const { content, structuredContent } = await mcp.call('read', { uri: task.diffUri });
      expect(structuredContent.data.diff).toContain('+++ b/app.txt\n@@ -1,2 +1,3 @@\n one\n two\n+first\n');
      expect(JSON.parse(content.at(-1).text)).toEqual(structuredContent);

      const feedback = 'Once more, again.\n\napp.txt:3\n> first\nWhy first?';
      const decision = { ...STEP, attemptId: first.attemptId };
      const back = await mcp.execute({ action: 'push_back', ...decision, inputs: { feedback }, ...WAIT });
      const by = api ? 'chat' : userInfo().username;
      expect(back).toMatchObject({ completed: false, statusLabel: 'waiting' });
      expect(back.run.steps[1].humanTask).toMatchObject({
        round: 2,
        iteration: 1,
        earlierFeedback: [{ round: 1, by, inputs: { feedback } }],
      });
      await eventually('news of round 2', () => mcp.updates.length === 2);

      const since = await mcp.read({ target: 'diff', ...STEP });
      expect(since).toMatchObject({ from: 1, to: 2, diff: expect.stringContaining('\n first\n+second\n') });
      expect(since.files[0].earlierComments).toMatchObject([{ round: 1, by, text: 'Why first?', line: 3 }]);
      expect((await mcp.read({ target: 'diff', ...STEP, query: 'from=0' })).diff).toContain('+first\n+second\n');
      const { rounds } = await mcp.read({ uri: task.reviewUri });
      const logs = await Promise.all(rounds.map(({ evidence }) => mcp.read({ uri: evidence[0].uri })));
      expect(logs.map((log) => log.content)).toEqual(['first passed\n', 'second passed\n']);

      await mcp.refuses('execute', [[{ action: 'approve', ...decision }, 'conflict', 'attemptId']]);
      const done = await mcp.execute({ action: 'approve', ...STEP, attemptId: back.run.attemptId, ...WAIT });
      expect(done).toMatchObject({ completed: true, status: 4, statusLabel: 'succeeded' });
      await eventually('news of the end', () => mcp.updates.length === 3);
      expect([mcp.updates, mcp.faults]).toEqual([[uri, uri, uri], []]);
    });
  }
}

test('a large change and its evidence come in bounded pages that lose nothing', async ({ box }) => {
  const wide = `${'é😀'.repeat(900)}\n`;
  box.write('wide.txt', wide);
  await upForReview(
    box,
    `seq 500 > numbers.txt; cp <root>/wide.txt .; rm app.txt; echo '{}' > package-lock.json; cd "$DAG_RUN_ARTIFACTS_DIR"
seq 2000 > test.log; printf 'PNG\\0' > shot.png; printf 'a\\0\\1' > data.bin`,
    'test.log, shot.png, data.bin, absent.md',
  );
  const mcp = await overStdio(box);
  const read = (target, query) => mcp.read({ target, ...STEP, query });

  const whole = await read('diff');
  expect(whole).toMatchObject({ hasMore: false, totals: { files: 8, removed: 2 } });
  let joined = '';
  for (let page = { hasMore: true }; page.hasMore; joined += page.diff) {
    page = await read('diff', `limit=500${page.nextCursor ? `&cursor=${page.nextCursor}` : ''}`);
    expect([page.diff.length <= 500, page.diff.isWellFormed()]).toEqual([true, true]);
  }
  expect(joined).toBe(whole.diff);
  const copy = box.repository({ 'app.txt': 'one\ntwo\n' }, 'copy');
  execFileSync('git', ['apply'], { cwd: copy, input: joined });
  expect([box.read('copy/wide.txt'), box.lines('copy/numbers.txt').length]).toEqual([wide, 500]);
  expect([box.exists('copy/app.txt'), box.exists('copy/package-lock.json')]).toEqual([false, false]);
  expect((await read('diff', 'path=package-lock.json')).diff).toContain('\n+{}\n');

  let text = '';
  for (let offset = 0; offset !== undefined; ) {
    const page = await read('evidence', `path=wide.txt&limit=1001&offset=${offset}`);
    [text, offset] = [text + page.content, page.nextOffset];
  }
  expect(text).toBe(wide);
  expect((await read('evidence', 'path=test.log&limit=100')).content).toMatch(/^1981\n.*2000\n$/s);
  expect((await read('evidence', 'path=test.log&limit=100&offset=4')).content).toMatch(/^3\n4\n/);
  expect((await read('evidence', 'path=app.txt&round=0')).content).toBe('one\ntwo\n');
  expect(await read('evidence', 'path=data.bin')).toEqual({ path: 'data.bin', round: 1, size: 3, isBinary: true });
  const shot = await mcp.call('read', { target: 'evidence', ...STEP, query: 'path=shot.png' });
  expect(shot.content).toContainEqual({ type: 'image', mimeType: 'image/png', data: btoa('PNG\0') });

  await mcp.refuses('read', [
    [{ target: 'diff', ...STEP, query: 'from=1' }, 'invalid_tool_input', 'query'],
    [{ target: 'diff', ...STEP, query: 'to=2' }, 'resource_not_found'],
    [{ target: 'diff', ...STEP, query: 'path=other.txt' }, 'resource_not_found'],
    [{ target: 'diff', ...STEP, query: 'cursor=x' }, 'invalid_tool_input', 'query'],
    [{ target: 'diff', ...STEP, query: 'to=1&cursor=1.2.0.0' }, 'invalid_tool_input', 'query'],
    [{ target: 'diff', ...RUN, stepName: 'work' }, 'resource_not_found'],
    [{ target: 'evidence', ...STEP }, 'invalid_tool_input', 'query'],
    [{ target: 'evidence', ...STEP, query: 'path=absent.md' }, 'resource_not_found'],
    [{ target: 'evidence', ...STEP, query: 'path=../wide.txt' }, 'resource_not_found'],
    [{ target: 'evidence', ...STEP, query: `path=${box.path('wide.txt')}` }, 'resource_not_found'],
  ]);
});

test('attemptId guards against a round that was replaced within one attempt of the run', async ({ box }) => {
  box.workflow(`${REVIEW}  - {id: other, run: 'until test -e <root>/go; do sleep 0.2; done'}`);
  const mcp = await overStdio(box);
  const inRound = (round) =>
    eventually(`round ${round}`, async () => {
      const run = await mcp.read({ target: 'run', ...RUN });
      return run.waiting?.[0].round === round && run;
    });
  await mcp.execute({ action: 'start', ...RUN });
  const { attemptId } = await inRound(1);
  const back = await mcp.call('execute', { action: 'push_back', ...STEP, attemptId, inputs: { feedback: 'no' } });
  expect(back.content[0].text).toBe('Dagu execute action completed. Step review was pushed back.');
  expect(back.structuredContent).toMatchObject({
    stepName: 'review',
    statusLabel: 'running',
    subscribe: expect.any(String),
  });
  const now = await inRound(2);
  expect(now.attemptId.split('.')[0]).toBe(attemptId.split('.')[0]);

  const approve = { action: 'approve', ...STEP };
  expect((await mcp.call('execute', { ...approve, attemptId })).structuredContent).toMatchObject({
    code: 'conflict',
    details: { attemptId: now.attemptId },
  });
  await mcp.refuses('execute', [
    [{ ...approve, expectedRound: 1 }, 'conflict', 'expectedRound'],
    [{ ...approve, expectedIteration: 0 }, 'conflict'],
  ]);
  const guards = { attemptId: now.attemptId, expectedRound: 2, expectedIteration: 1 };
  const late = await mcp.execute({ ...approve, ...guards, wait: true, waitTimeoutSeconds: 1 });
  expect([late.completed, late.statusLabel, late.run]).toEqual([false, 'running', undefined]);
});

test('a gate in a child run is found, sent back and rejected through its root', async ({ box }) => {
  box.workflow(
    'steps: [{name: the gate, run: echo in, approval: {prompt: Go?, input: [why], required: [why]}}]',
    'inner',
  );
  box.workflow('steps: [{id: call, action: dag.run, with: {dag: inner}}]');
  const mcp = await overStdio(box);
  const { run } = await mcp.execute({ action: 'start', ...RUN, ...WAIT });
  const [{ stepName, subDAGRunId }] = run.waiting;
  const child = await mcp.read({ uri: run.steps[0].subRuns[0].uri });
  expect(child).toMatchObject({ name: 'inner', dagRunId: subDAGRunId, rootRun: RUN, parentRun: RUN });
  expect(child.steps[0].approval).toMatchObject({ prompt: 'Go?', input: ['why'], required: ['why'], round: 1 });
  expect(child.steps[0].logUri).toBe(`dagu://runs/flow/r/sub/${subDAGRunId}/steps/the%20gate/logs`);
  expect((await mcp.read({ uri: child.steps[0].logUri })).stdoutContent).toBe('in');

  const gate = { ...RUN, stepName, subDAGRunId };
  await mcp.refuses('execute', [
    [{ action: 'approve', ...RUN, stepName: 'call' }, 'conflict'],
    [{ action: 'approve', ...gate }, 'invalid_tool_input', 'inputs'],
    [{ action: 'approve', ...gate, inputs: { why: 1 } }, 'invalid_tool_input', 'inputs'],
  ]);
  const back = await mcp.execute({
    action: 'push_back',
    ...gate,
    attemptId: child.attemptId,
    inputs: { why: 'no' },
    ...WAIT,
  });
  expect(back).toMatchObject({ dagName: 'flow', dagRunId: 'r', subDAGRunId, run: { waiting: [{ round: 2 }] } });
  expect(await mcp.execute({ action: 'reject', ...gate, reason: 'never', ...WAIT })).toMatchObject({ completed: true });
  expect(await mcp.read({ uri: child.uri })).toMatchObject({ statusLabel: 'rejected' });
});
