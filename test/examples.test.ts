import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { test } from './support/sandbox.ts';

const examples = join(import.meta.dirname, '../examples');
const start = (name, ...params) => [
  'start',
  '--run-id',
  'r',
  '--name',
  'flow',
  join(examples, `${name}.yaml`),
  '--',
  ...params,
];
const git = (box, ...args) => execFileSync('git', args, { cwd: box.path('repo'), env: box.env, encoding: 'utf8' });

/** A checkout whose `make test` passes once work.txt says so. */
function checkout(box) {
  box.program('make', 'grep -q done work.txt');
  return `repo=${box.repository({ 'work.txt': 'to do\n' })}`;
}

/** A stand-in for an agent CLI. Its script has the number of the call in `$n`. */
function standIn(box, name, script) {
  box.program(
    name,
    `printf '%s\\n' "$@" >> <root>/${name}.args; echo x >> <root>/${name}.calls; n=$(grep -c x <root>/${name}.calls)\n${script}`,
  );
}

test('every example is valid', async ({ box }) => {
  const { stdout, stderr } = await box.succeeds(['validate', examples]);
  for (const name of readdirSync(examples).filter((each) => !each.endsWith('.test.yaml')))
    expect(stdout + stderr).toContain(name);
});

test('every example has a test file, which passes', async ({ box }) => {
  const { cases } = JSON.parse((await box.succeeds(['test', '--format', 'json', examples])).stdout);
  const tested = cases.map(({ file }) => basename(file).replace('.test.', '.'));
  expect(new Set(tested)).toEqual(new Set(readdirSync(examples).filter((each) => !each.endsWith('.test.yaml'))));
});

test('open loop: a reply that misses the schema is retried, and a risky one goes to a person', async ({ box }) => {
  standIn(box, 'claude', `test $n = 1 && echo 'Sure!' || echo '{"risk": "high", "reason": "It drops a table."}'`);
  await box.succeeds(start('open-loop', checkout(box)));
  expect((await box.succeeds(['status', 'flow'])).stdout).toMatch(/note \[skipped\][\s\S]*risky: It drops a table\./);
  await box.succeeds(box.decision('complete', 'look'));
  await box.reaches('succeeded');
});

test('inner loop: it goes round until the tests pass and the judge agrees', async ({ box }) => {
  standIn(box, 'claude', 'test $n = 1 || echo done > work.txt');
  standIn(
    box,
    'codex',
    `test $n = 1 && accepted=false || accepted=true; echo "{\\"accepted\\": $accepted, \\"objection\\": \\"No docs\\"}"`,
  );
  await box.succeeds(start('inner-loop', checkout(box), 'task=Finish it'));
  expect([box.lines('claude.calls').length, box.lines('codex.calls').length]).toEqual([3, 2]);
});

test('outer loop: feedback reaches the agent, and completion commits', async ({ box }) => {
  standIn(box, 'claude', 'test $n = 1 || echo done $n > work.txt');
  await box.succeeds(start('outer-loop', checkout(box), 'task=Finish "it"'));
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Once more'));
  await box.reaches('waiting');
  expect(box.read('claude.args')).toContain('- feedback: Once more');
  await box.succeeds(box.decision('complete', 'review'));
  await box.reaches('succeeded');
  expect(git(box, 'show')).toMatch(/Finish "it"[\s\S]*\+done 3/);
});

test('background loop: the work stays in a worktree, and ends on a branch', async ({ box }) => {
  standIn(box, 'codex', 'echo done $n > work.txt');
  await box.succeeds(start('background-loop', checkout(box)));
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Another one'));
  await box.reaches('waiting');
  await box.succeeds(box.decision('complete', 'review'));
  await box.reaches('succeeded');
  expect([box.read('repo/work.txt'), git(box, 'show', 'tidy/r:work.txt')]).toEqual(['to do\n', 'done 2\n']);
  expect(box.exists('repo.worktrees/tidy/r')).toBe(false);
});

test('the loop in outer-loops.md commits all that was reviewed', async ({ box }) => {
  checkout(box);
  standIn(box, 'claude', 'echo done > work.txt; echo helper > new.txt');
  const [, yaml] = /```yaml\n(.*?)```/s.exec(readFileSync(join(examples, '../docs/reference/outer-loops.md'), 'utf8'));
  await box.start(yaml.replace(/^working_dir: .*/m, `working_dir: ${box.path('repo')}`));
  await box.succeeds(box.decision('complete', 'review'));
  await box.reaches('succeeded');
  expect(git(box, 'show', '--name-only', '--format=')).toBe('new.txt\nwork.txt\n');
});
