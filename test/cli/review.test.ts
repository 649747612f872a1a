import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { onTerminal } from './terminal.ts';
import { gated, reviewed } from './workflows.ts';

const MENU = '[q] quit: ';

/** An agent that adds a line to a checkout in each attempt, and never passes its check. */
async function startAgentLoop(box) {
  box.repository({ 'code.txt': 'start\n' });
  box.program('claude', `printf 'round %s \\033[8mhidden\\n' "\${DAG_PUSHBACK_ITERATION:-0}" >> code.txt`);
  return box.start(`
working_dir: <root>/repo
steps:
  - id: implement
    action: harness.run
    with: {provider: claude, prompt: Do it.}
    repeat_policy: {repeat: until, condition: "false", limit: 1}
  - id: report
    depends: implement
    run: |
      printf '\\033[31mFAIL\\033[0m\\033[2J\\n' > "$DAG_RUN_ARTIFACTS_DIR/test.log"
      echo "plan $DAG_PUSHBACK_ITERATION" > "$DAG_RUN_ARTIFACTS_DIR/plan.md"
  - id: check
    depends: report
    action: human.task
    with:
      prompt: "Look at this\\e]0;title\\a."
      artifacts: [test.log, plan.md, absent.txt]
      push_back:
        rewind_to: implement
        form: {type: object, required: [feedback], properties: {feedback: {type: string}}}
`);
}

test('two rounds of review, on the evidence that was recorded', async ({ box }) => {
  await startAgentLoop(box);
  box.write('repo/code.txt', `${box.read('repo/code.txt')}edited later\n`);
  const first = onTerminal(box, ['review']);
  await first.answers(MENU, 'r');
  await first.answers('> ', 'Too short.\rAdd more.\r\r');
  expect(await first.exitCode()).toBe(0);
  expect(first.text).toMatch(
    /flow:r {2}check {2}round 1.*Look at this\.\n.*implement: limit reached, check not passed/s,
  );
  expect(first.text).toContain('== absent.txt\nMissing');
  expect(first.raw).toContain('\x1b[32m+round 0 \\u001b[8mhidden');
  expect(first.raw).toContain('\x1b[31mFAIL');
  for (const unwanted of ['edited later', '\x1b[2J', '\x1b]0;']) expect(first.raw).not.toContain(unwanted);

  await box.reaches('waiting');
  const second = onTerminal(box, ['review', 'flow:r'], { rows: 10, env: { PAGER: 'cat > paged' } });
  await second.answers(MENU, 'c');
  expect(await second.exitCode()).toBe(0);
  expect(second.text).toMatch(/round 2.*Earlier feedback.*feedback: Too short\.\n +Add more\./s);
  const [, code, plan] = box.read('paged').split('== ');
  expect(code).toMatch(/^Changed since round 1.*\n round 0.*\+round 1/s);
  expect(plan).toMatch(/^Changed since round 1: plan\.md.*\+plan 1/s);
  await box.reaches('succeeded');
  expect((await box.succeeds(['status', 'flow'])).stdout).toMatch(
    /round 1: pushed back by \S+ \(feedback: Too short\. Add more\.\)\n.*round 2: completed by \S+\n/,
  );
});

test('a decision on a round that has passed is refused, and its text is kept', async ({ box }) => {
  await box.start(reviewed);
  const terminal = onTerminal(box, ['review', 'flow']);
  await terminal.shows('round 1');
  await box.succeeds(box.decision('push-back', 'check', '--input', 'feedback=rival'));
  await box.reaches('waiting');
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', '\x1b[200~mine\r\rpasted\x1b[201~\r\r');
  await terminal.shows('round 2');
  await terminal.shows('Refused: human task step "check" is at push-back iteration 1, not 0');
  expect(box.lines('drafts')).toEqual(['first', 'rival']);

  await terminal.answers(MENU, 'r');
  await terminal.answers('> mine', ' too\r\r\r\r');
  expect(await terminal.exitCode()).toBe(0);
  await box.reaches('waiting');
  expect(box.read('drafts')).toBe('first\nrival\nmine too\n\npasted\n');
});

test('when the run has gone, the text is printed', async ({ box }) => {
  await box.start(reviewed);
  const terminal = onTerminal(box, ['review']);
  await terminal.answers(MENU, 'r');
  await box.succeeds(['stop', 'flow']);
  await terminal.answers('> ', 'A long thought\r\r');
  expect(await terminal.exitCode()).toBe(1);
  expect(terminal.text).toMatch(/You wrote:\nfeedback: A long thought\nError: .*is not waiting/);
});

test('a faulty field is asked for again, and backing out decides nothing', async ({ box }) => {
  await box.start(reviewed);
  const terminal = onTerminal(box, ['review']);
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', '\r');
  await terminal.answers('feedback is required', '\x03');
  await terminal.answers(MENU, 'c');
  await terminal.answers('> ', '9\r');
  await terminal.shows('maximum');
  await terminal.answers('> ', '3\r');
  expect(await terminal.exitCode()).toBe(0);
  await box.reaches('succeeded');
  expect([box.read('drafts'), box.read('published')]).toEqual(['first\n', '3\n']);
});

test('it goes through the inbox: one task is skipped, and a gate is rejected', async ({ box }) => {
  box.workflow(reviewed, 'older');
  await box.succeeds(['start', '-r', 'r', 'older']);
  await box.start(gated);
  const terminal = onTerminal(box, ['review'], { rows: 4, env: { PAGER: 'no-such-pager' } });
  await terminal.answers(MENU, 's');
  await terminal.shows('Apply the plan?');
  await terminal.answers(MENU, 'x');
  await terminal.answers('> ', 'Not today\r\r');
  expect(await terminal.exitCode()).toBe(0);
  expect([(await box.status('older')).status, (await box.status()).status]).toEqual(['waiting', 'rejected']);
});

test('with no terminal it shows the task and decides nothing', async ({ box }) => {
  await box.start(reviewed);
  const { stdout } = await box.succeeds(['review', 'r'], { input: 'c\n' });
  expect(stdout).toMatch(/Is the draft good\?.*reprise human-task complete --run-id r --step check/s);
  expect((await box.status()).status).toBe('waiting');
  await box.fails(['review', 'other']);
});

test("that an agent reported no usage is said once, in the run's total", async ({ box }) => {
  const { stdout, stderr } = await startAgentLoop(box);
  expect(`${stderr}${stdout}`.match(/.*unknown.*/g)).toEqual(['└─usage: tokens unknown, cost unknown']);
  for (const command of ['review', 'history']) expect((await box.succeeds([command])).stdout).not.toContain('unknown');
});

test('a listed diff that repeats the whole change is not shown twice, and one that differs is shown', async ({
  box,
}) => {
  box.repository({ 'code.txt': 'start\n' });
  box.program('claude', 'echo added >> code.txt');
  await box.start(`
type: chain
working_dir: <root>/repo
steps:
  - {action: harness.run, with: {provider: claude, prompt: Do it.}}
  - {run: git diff, stdout: {artifact: change.diff}}
  - {run: git diff -R, stdout: {artifact: undo.diff}}
  - {id: check, action: human.task, with: {prompt: Good?, artifacts: [change.diff, undo.diff]}}
`);
  const { stdout } = await box.succeeds(['review']);
  expect(stdout.match(/^.added$/gm)).toEqual(['+added', '-added']);
  expect(stdout).toContain('== change.diff\nThe same as the whole change, above.');
});

test('a few long lines that would scroll off the screen are paged', async ({ box }) => {
  await box.start(`steps: [{id: check, action: human.task, with: {prompt: ${'word '.repeat(400)}end}}]`);
  const terminal = onTerminal(box, ['review'], { rows: 12, env: { PAGER: 'cat > paged' } });
  await terminal.answers(MENU, 'q');
  expect(await terminal.exitCode()).toBe(0);
  expect(box.read('paged')).toContain('word end');
});
