import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { agent, init, result, review, says, standInClaude, untilGo } from './stand-in.ts';

test('activity shows in start and logs --follow while the agent works, and stdout is only the reply', async ({
  box,
}) => {
  standInClaude(box, init, says('Looking at the tests'), untilGo, result({ reply: '{"ok":true}' }));
  box.workflow(`steps:
  - {id: fix, ${agent()}, stdout: <root>/copy, output_schema: {type: object, required: [ok]}}
  - {id: after, depends: fix, run: 'echo got \${fix.output.ok}; echo oh >&2'}`);
  const start = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('start to show it', () => start.output.stderr.includes('fix > says: Looking at the tests'));
  const logs = box.spawn(['logs', '--follow', 'flow']);
  await eventually('logs to show it', () => logs.output.stdout !== '');
  box.write('go', '');

  expect((await start.ended).code).toBe(0);
  const all = 'fix > says: Looking at the tests\nfix | {"ok":true}\nafter ! oh\nafter | got true\n';
  expect((await logs.ended).stdout.split('\n').sort()).toEqual(all.split('\n').sort());
  expect((await box.succeeds(['logs', 'flow'])).stdout).toBe(all);
  expect((await box.succeeds(['logs', '--step', 'after', 'flow'])).stdout).toBe('after ! oh\nafter | got true\n');
  expect((await box.fails(['logs', '--step', 'nope', 'flow'])).stderr).toContain('step "nope" not found');
  expect(box.read('copy')).toBe('{"ok":true}\n');
});

test('logs covers child runs, merged streams and a last line with no break', async ({ box }) => {
  await box.start(`steps:
  - {id: call, action: dag.run, with: {dag: inner}}
---
name: inner
log_output: merged
steps:
  - {id: say, run: 'echo one >&2; printf two'}`);
  expect((await box.succeeds(['logs', 'flow'])).stdout).toContain('call/say | one\ncall/say | two\n');
});

test('a secret is masked in activity, denials and errors, even where a line is cut through it', async ({ box }) => {
  const text = `${'x'.repeat(285)} very-secret-token`;
  const denial = { tool_name: 'Bash', tool_input: { command: text } };
  standInClaude(box, init, says(text), result({ reply: text, is_error: true, permission_denials: [denial] }));
  const { stderr, stdout } = await box.start(
    `secrets: [{name: KEY, provider: env, key: THE_KEY}]\nsteps: [{id: fix, ${agent()}}]`,
    [],
    {
      env: { THE_KEY: 'very-secret-token' },
    },
  );
  expect(stderr).toContain('denied: Bash(xxx');
  expect(stderr + stdout).not.toContain('very-sec');
  expect(box.storedWith('very-sec')).toEqual([]);
});

test('an agent that says it failed has failed, whatever its exit status, and the fallback counts too', async ({
  box,
}) => {
  standInClaude(
    box,
    init,
    `if [ $n = 1 ]; then ${result({ reply: 'Overloaded', is_error: true })}; else ${result()}; fi`,
  );
  await box.start(`steps: [{id: fix, ${agent(', fallback: [{provider: claude}]')}, stdout: <root>/copy}]`);
  expect(box.read('copy')).toBe('done\n');
  expect(await box.status()).toMatchObject({ status: 'succeeded', usage: { calls: 2, usd: 0.8 } });
});

test("a step's own output format is left alone, and what it used is unknown", async ({ box }) => {
  standInClaude(box, result());
  const { stdout } = await box.start(`steps: [{id: fix, ${agent(', output_format: json')}}]`);
  expect(box.lines('calls')).toEqual(['-p work --output-format json ']);
  expect(readFileSync((await box.status()).steps[0].stdout, 'utf8')).toContain('"total_cost_usd":0.4');
  expect(stdout).toContain('usage: tokens unknown, cost unknown');
});

test('what was used and changed before a timeout is kept', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  standInClaude(box, init, says('one', 'm1'), says('two', 'm1'), says('three', 'm2'), 'echo b > a.txt', untilGo);
  const { stdout } = await box.start(`working_dir: <root>/repo\nsteps: [{id: fix, ${agent()}, timeout_sec: 6}]`);
  for (const text of ['usage: at least 200 tokens, cost unknown', '1 file changed: a.txt', 'says: three']) {
    expect(stdout).toContain(text);
  }
});

test("each attempt lists its own changes, committed ones too, and the user's index stays as it was", async ({
  box,
}) => {
  const repo = box.repository({ 'a.txt': 'a', 'b.txt': 'b', 'old.txt': 'moved', '.gitignore': 'build\n' });
  box.write('repo/mine.txt', 'there before the agent');
  const edits = ['echo 1 >> a.txt; rm b.txt; mv old.txt né.txt; touch build', 'true', 'echo 2 >> a.txt'];
  standInClaude(
    box,
    `case $n in ${edits.map((edit, index) => `${index + 1}) ${edit};;`).join(' ')} *) echo $n > a.txt; git commit -qam x;; esac`,
  );
  const index = readFileSync(`${repo}/.git/index`);
  await box.start(`working_dir: <root>/repo
steps:
  - {id: fix, ${agent()}, repeat_policy: {repeat: while, condition: 'true', limit: 3}}`);
  expect((await box.status()).steps[0].attempts.map(({ changes }) => changes.files)).toEqual([
    [
      { path: 'a.txt', change: 'modified' },
      { path: 'b.txt', change: 'deleted' },
      { path: 'né.txt', change: 'renamed', previousPath: 'old.txt' },
    ],
    [],
    [{ path: 'a.txt', change: 'modified' }],
  ]);
  expect(readFileSync(`${repo}/.git/index`).equals(index)).toBe(true);
  expect(execFileSync('git', ['for-each-ref', '--format=%(refname)'], { cwd: repo, encoding: 'utf8' })).toBe(
    'refs/heads/main\n',
  );

  await box.succeeds(['retry', '--run-id', 'r', '--step', 'fix', 'flow']);
  expect((await box.status()).steps[0].attempts[3].changes.files).toEqual([{ path: 'a.txt', change: 'modified' }]);
});

test('after two crashes, each launch of an attempt counts once and its changes are whole', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  standInClaude(box, init, 'touch file-$n', `[ $n = 1 ] || ${untilGo}`, result(), '[ $n = 2 ]');
  box.workflow(`working_dir: <root>/repo
budget: {usd: 0.5}
steps: [{id: fix, ${agent(', fallback: [{provider: claude}]')}}]`);
  const first = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the fallback', () => box.exists('repo/file-2'));
  first.child.kill('SIGKILL');
  await first.ended;
  const second = box.spawn(['retry', '--run-id', 'r', 'flow']);
  await eventually('the replay', () =>
    box.status().then(({ steps }) => readFileSync(steps[0].stderr, 'utf8').split('trying').length > 2),
  );
  second.child.kill('SIGKILL');
  await second.ended;
  box.write('go', '');

  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  const view = await box.status();
  expect(box.lines('calls')).toHaveLength(2);
  expect(view.usage).toMatchObject({ calls: 2, inputTokens: 2000, usd: 0.8 });
  expect(view.steps[0].attempts[0].changes.files.map(({ path }) => path)).toEqual(['file-1', 'file-2']);
});

test('a running total is not counted twice after a resume', async ({ box }) => {
  standInClaude(
    box,
    'id=talk',
    init,
    `if [ $n = 1 ]; then ${result()}; else ${result({ tokens: 1500, usd: 0.5 })}; fi`,
  );
  await box.start(`steps:\n  - {id: fix, session: resume, ${agent()}}${review('fix')}`);
  await box.succeeds(box.decision('push-back', 'review'));
  await eventually('the second round', async () => (await box.status()).steps[1].task.rounds.length === 2);
  const view = await box.status();
  expect(box.lines('calls').map((call) => call.includes('--resume talk'))).toEqual([false, true]);
  expect(view.usage).toMatchObject({ inputTokens: 1500, usd: 0.5 });
  expect(view.steps[1].task.rounds.map(({ usage }) => usage.usd)).toEqual([0.4, 0.1]);
});

test('a reviewer is told that no files changed, and what an agent was denied, in a child run too', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write('repo/a.txt', 'edited before the run');
  standInClaude(box, init, result({ permission_denials: [{ tool_name: 'Bash', tool_input: { command: 'make' } }] }));
  await box.start(`working_dir: <root>/repo
harnesses: {fake: {binary: sh, prefix_args: [-c]}}
steps:
  - {id: call, action: dag.run, with: {dag: inner}}
  - {id: fix, depends: call, action: harness.run, with: {provider: fake, prompt: echo could not write}}${review('fix')}
---
name: inner
steps: [{id: deep, ${agent()}}]`);
  const { stdout } = await box.run(['review', 'flow:r'], { input: 'q\n' });
  for (const text of ['! fix: no files changed', '! call was denied: Bash(make)', '$0.40 + unknown']) {
    expect(stdout).toContain(text);
  }
});
