import { rmSync } from 'node:fs';
import { beforeAll, describe, expect } from 'vitest';
import { callTool, hang, say } from '../support/model-script.ts';
import { eventually, test } from '../support/sandbox.ts';
import { installClis, realAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 600_000);

const clis = [
  {
    provider: 'claude',
    permission: 'permission_mode: acceptEdits',
    write: (path, text) => callTool('Write', { file_path: path, content: `${text}\n` }),
    forbidden: callTool('Bash', { command: 'make deploy' }),
    conversations: 'user/.claude/projects',
    isPriced: true,
  },
  {
    provider: 'codex',
    permission: 'sandbox: workspace-write',
    write: (path, text) => callTool('exec_command', { cmd: `echo ${text} > ${path}` }),
    forbidden: callTool('exec_command', {
      cmd: 'make deploy',
      sandbox_permissions: 'require_escalated',
      justification: 'to ship',
    }),
    conversations: 'user/.codex/sessions',
    isPriced: false,
  },
];

const roundsOf = (view) => view.steps.at(-1).task.rounds;

async function pushBack(box, feedback) {
  const round = roundsOf(await box.status()).length + 1;
  await box.succeeds(box.decision('push-back', 'review', '--input', `feedback=${feedback}`));
  const isBack = (view) => view.status === 'failed' || (view.status === 'waiting' && roundsOf(view).length === round);
  const view = await eventually('the next round', () => box.status().then((now) => isBack(now) && now), 90);
  expect(view.error).toBeUndefined();
  return view;
}

describe.each(clis)('$provider', ({ provider, permission, write, forbidden, conversations, isPriced }) => {
  const loop = (extra = '') => `
working_dir: <root>/repo
steps:
  - id: fix
    action: harness.run
    output: REPLY
    with: {provider: ${provider}, prompt: Make the check pass., ${permission}}
    ${extra}
  - id: review
    depends: fix
    action: human.task
    with:
      prompt: Merge?
      push_back:
        rewind_to: fix
        form: {type: object, properties: {feedback: {type: string}}}
`;

  test('a whole outer loop: edits until the check passes, feedback, and totals that match the server', async ({
    box,
  }) => {
    const repo = box.repository({ 'README.md': 'shop\n' });
    const { replies, reported, requests } = await realAgents(box);
    replies.push(
      write(`${repo}/draft.txt`, 'draft'),
      say('Half way.'),
      write(`${repo}/done.txt`, 'done'),
      say('It passes.'),
    );
    const started = await box.start(loop('repeat_policy: {repeat: until, condition: test -f done.txt, limit: 3}'));
    expect(started.code, started.stderr).toBe(0);
    expect(started.stderr).toMatch(/fix > tool: .*draft\.txt[\s\S]*fix > says: Half way\./);

    replies.push(write(`${repo}/cents.txt`, 'rounded'), say('Rounded.'));
    await pushBack(box, 'Round to cents');
    expect(requests.at(-1).text).toContain('- feedback: Round to cents');
    expect(requests.at(-1).text).not.toContain('It passes.');
    await box.succeeds(box.decision('complete', 'review'));

    const view = await box.reaches('succeeded');
    const [fix] = view.steps;
    expect(box.read('repo/cents.txt')).toBe('rounded\n');
    expect(fix.variables).toEqual({ REPLY: 'Rounded.' });
    expect(fix.attempts.map(({ changes }) => changes.files)).toEqual(
      ['draft.txt', 'done.txt', 'cents.txt'].map((path) => [{ path, change: 'added' }]),
    );
    expect(view.usage).toMatchObject({ ...reported, calls: 3, uncounted: 0, unpriced: isPriced ? 0 : 3 });
    expect(isPriced ? view.usage.usd > 0 : view.usage.usd === null).toBe(true);
    expect(roundsOf(view).map(({ usage }) => usage.calls)).toEqual([2, 1]);
  });

  test('resumes its conversation without counting it twice, and starts afresh once that is gone', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies, reported, requests } = await realAgents(box);
    replies.push(say('My first idea.'), say('My second idea.'), say('My third idea.'), say('A new start.'));
    await box.start(loop('session: resume'));
    await pushBack(box, 'Think again');
    const resumed = await pushBack(box, 'Once more');
    for (const text of ['My first idea.', 'My second idea.', 'Once more']) expect(requests.at(-1).text).toContain(text);
    expect(resumed.usage).toMatchObject(reported);
    // The three replies are all but equal in size, and so must their costs be.
    const [first, , third] = resumed.steps[0].attempts.map(({ usage }) => usage.usd);
    if (isPriced) expect(third / first).toBeCloseTo(1, 0.5);

    rmSync(box.path(conversations), { recursive: true });
    const fresh = await pushBack(box, 'And again');
    expect(requests.at(-1).text).not.toContain('My first idea.');
    expect(fresh.steps[0].variables).toEqual({ REPLY: 'A new start.' });
    expect(fresh.usage).toMatchObject({ ...reported, calls: 4, uncounted: 0 });
    expect((await box.succeeds(['logs', 'flow'])).stdout).toMatch(
      /could not continue conversation .*; starting afresh/,
    );
  });

  test('a denied tool does not fail the step, and is shown with "no files changed"', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies } = await realAgents(box);
    replies.push(forbidden, say('I could not deploy.'));
    const { stdout } = await box.start(loop());
    expect((await box.status()).steps[0].status).toBe('succeeded');
    expect(stdout).toMatch(/denied: .*make deploy/);
    expect(stdout).toContain('no files changed');
  });

  test("an API failure fails the step with the service's reason", async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    await realAgents(box);
    expect((await box.start(loop())).code).toBe(1);
    const [fix] = (await box.status()).steps;
    expect(fix).toMatchObject({ status: 'failed', exitCode: 1 });
    expect(fix.error).toMatch(/^exit status 1: .*the model is out of order/);
  });

  test('a 300 KB prompt reaches the model whole, and again on resuming', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies, requests } = await realAgents(box);
    replies.push(say('Read it.'), say('Read it again.'));
    const prompt = `start ${'lorem ipsum '.repeat(25_000)}end`;
    await box.start(loop('session: resume').replace('Make the check pass.', prompt));
    expect(requests.at(-1).text.includes(prompt)).toBe(true);
    await pushBack(box, 'Shorter');
    expect(requests.at(-1).text.split(prompt).length - 1).toBe(2);
  });
});

const claude = (root, step = '') => `
working_dir: <root>
${root}
steps:
  - id: fix
    action: harness.run
    with: {provider: claude, prompt: Look around.}
    ${step}
`;

test('Claude Code stops at what is left of the budget, and carries on once that is raised', async ({ box }) => {
  const { replies, reported, requests } = await realAgents(box);
  const read = callTool('Read', { file_path: box.write('notes.txt', 'notes') });
  replies.push(...Array(30).fill(read));
  const { stderr } = await box.start(
    claude('budget: {usd: 0.005}', 'continue_on: {failure: true, mark_success: true}'),
  );
  expect(stderr).toContain('budget reached at step "fix"');
  expect(requests.length).toBeLessThan(5);
  expect(await box.status()).toMatchObject({ status: 'failed', usage: reported });

  replies.splice(0, replies.length, say('Done.'));
  await box.succeeds(['retry', '--run-id', 'r', '--budget', 'usd=1', 'flow']);
  expect((await box.status()).usage).toMatchObject({ ...reported, calls: 2, unpriced: 0 });
});

test('what Claude Code had used when it was stopped is kept, as a lower bound', async ({ box }) => {
  const { replies, reported, requests } = await realAgents(box);
  replies.push(callTool('Read', { file_path: box.write('notes.txt', 'notes') }), hang);
  box.workflow(claude('', 'signal_on_stop: SIGKILL'));
  const running = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually(
    'the second request',
    () => requests.length === 2 && running.output.stderr.includes('tool: Read'),
    90,
  );
  await box.succeeds(['stop', 'flow']);
  await running.ended;
  expect((await box.status()).usage).toMatchObject({ inputTokens: reported.inputTokens, uncounted: 1, unpriced: 1 });
});
