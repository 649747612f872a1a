import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';

test('results decide the exit code, and a test file is no workflow', async ({ box }) => {
  box.workflow('steps: [{id: a, run: touch <root>/ran}]');
  const cases = `cases:
  - {name: good, mocks: {a: {}}, expect: {status: succeeded}}
  - {name: "bad <\\x01>", mocks: {a: {}}, expect: {status: failed}}
  - {name: open, expect: {status: succeeded}}`;
  box.workflow(cases, 'flow.test');
  const [all, failing, passing, badFlag] = await Promise.all(
    [['--format', 'junit'], ['flow', '--run', 'good|bad'], ['--run', 'good'], ['--nope']].map((args) =>
      box.run(['test', ...args]),
    ),
  );
  expect([all, failing, passing, badFlag].map(({ code }) => code)).toEqual([2, 1, 0, 2]);
  expect(all.stdout).toContain('<testsuites tests="3" failures="1" errors="1"');
  expect(all.stdout).toMatch(
    /name="bad &\S+;\uFFFD&\S+;".*\n.*<failure message="status: expected failed, got succeeded"/,
  );
  expect(failing.stdout).toContain('2 cases: 1 passed, 1 failed\n');
  expect(['ran', 'home/reprise', 'home/logs'].filter((name) => box.exists(name))).toEqual([]);

  box.workflow('steps: [{run: x}]', 'smoke.test');
  const listed = await box.run(['ls']);
  expect(listed.stdout).not.toContain('.test');
  expect(listed.stderr).toContain('rename it to smoke-test.yaml');
  expect((await box.fails(['start', 'flow.test'])).stderr).toContain('`reprise test`');
});

test.for(['SIGINT', 'SIGHUP'])('a real step reads what a mock wrote, and %s ends it whole', async (signal, { box }) => {
  box.workflow(`type: chain
workspace: true
steps:
  - {id: write, action: harness.run, with: {provider: claude, prompt: p}}
  - {id: read, run: 'cat a.txt; test -z "$HANG" || { pwd > <root>/dir; touch <root>/hangs; sleep 600; }'}`);
  const cases = `real: [read]
mocks: {write: {files: {a.txt: written}}}
cases:
  - {name: reads, expect: {steps: {read: {stdout: {contains: written}}}}}
  - {name: hangs, env: {HANG: 1}, expect: {status: succeeded}}`;
  box.workflow(cases, 'flow.test');
  const command = box.spawn(['test']);
  await eventually('the step to hang', () => box.exists('hangs'));
  command.child.kill(signal);
  const { code, stdout } = await command.ended;
  expect(stdout).toMatch(/^PASS.*reads.*\nFAIL.*hangs.*\n {2}error: interrupted\n/);
  expect(code).toBe(1);
  await box.settles();
  expect(existsSync(/.*reprise-case-\w+/.exec(box.read('dir'))[0])).toBe(false);
});

test("dry shows a model's messages and goals, and warns of a child that cannot start", async ({ box }) => {
  box.workflow(`params: [{name: who, default: Ana}]
steps:
  - {id: chat, action: chat.completion, with: {provider: openai, model: m, messages: [{role: user, content: "Ask \${params.who}"}]}}
  - {id: gone, action: dag.run, with: {dag: nobody}}
  - {id: typo, action: dag.run, with: {dag: kid, params: {wat: 1}}}
  - {id: later, action: dag.run, with: {dag: kid, params: {n: "\${LATER}"}}}
  - {id: chosen, action: dag.run, with: {dag: "\${LATER}"}}
---
name: kid
type: agent
params: [{name: n, type: integer, default: 1}]
llm: {provider: openai, model: m, system: Be brief.}
tasks: [{name: count, description: "Count to \${params.n}."}]
steps: [{id: look, run: echo}]`);
  const { stdout, stderr } = await box.succeeds(['dry', 'flow']);
  expect(stdout).toContain('user: Ask Ana');
  expect(stdout).toMatch(/system: Be brief.\n.*task count: Count to \$\{LATER\}/);
  expect(stderr.match(/step "\w+", with\.\w+/g)).toEqual(['step "gone", with.dag', 'step "typo", with.params']);

  box.workflow(`type: agent
llm: {provider: openai, model: m}
tasks: [{name: done, description: It is done.}]
steps: [{id: ask, action: human.task, with: {prompt: May I?}}]`);
  expect((await box.succeeds(['dry', 'flow'])).stdout).toMatch(/ask \[skipped\]\n.*prompt: May I\?/);
});

test('dry shows resolved prompts, and those of children', async ({ box }) => {
  box.write('home/dags/.env', 'API_TOKEN=sk-0123456789abcdefghij');
  box.workflow(`params: [{name: task, type: string}]
steps:
  - {id: ask, action: human.task, with: {prompt: "Do \${params.task}?"}}
  - {id: call, action: dag.run, with: {dag: kid, params: {what: "\${params.task} well"}}}
---
name: kid
params: [{name: what, type: string}]
steps:
  - {id: look, run: x, outputs: [{name: seen}]}
  - {id: write, action: harness.run, with: {provider: claude, prompt: "\${params.what}, \${steps.look.outputs.seen}, \${API_TOKEN}"}}
  - {id: again, action: dag.run, with: {dag: kid}}`);
  const { stdout } = await box.succeeds(['dry', 'flow', '--', 'task=sums']);
  expect(stdout).toContain('prompt: Do sums?');
  expect(stdout).toMatch(
    /subdag: kid \[what="sums well"\].*write\n.*prompt: sums well, \$\{steps.look.outputs.seen\}, \*{7}\n/s,
  );
});
