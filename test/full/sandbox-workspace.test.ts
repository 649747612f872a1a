import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';

test('a workspace holds all that runs what an agent wrote, and nothing else', async ({ box }) => {
  // Under the home, which stays readable, so that only the workspace's own rule hides the checkout.
  const repo = box.repository({ 'app.txt': 'one\n', '.gitignore': '.env.local\n' }, 'user/my shop');
  box.write('user/my shop/.env.local', 'made-up-secret');
  box.program('where', `test -e '${repo}/.env.local' && at=outside || at=inside; echo "$1 $at" >> <root>/notes/where`);
  box.write('notes/where', '');
  box.write('user/my shop/.git/hooks/pre-commit', '#!/bin/sh\nwhere pre-commit\n', 0o755);
  box.program(
    'coder',
    `where agent; echo two >> app.txt
try() { (eval "$2") >/dev/null 2>&1 && echo "$1" >> <root>/notes/could; }
try commit 'git commit -qam mine && git log -p && git status'
try hook 'mkdir -p .git/hooks && echo : > .git/hooks/post-checkout'
try config 'git config core.fsmonitor planted'
try swap 'mv .git .old'
try engine 'ls ../git/HEAD'
try objects 'touch "${repo}/.git/objects/planted"'
try redirect 'echo elsewhere > .git/commondir'
exit 0`,
  );
  const started = await box.start(`
type: chain
workspace: { repo: "${repo}", setup: where setup }
sandbox: { write: [<root>/notes] }
steps:
  - { id: write, action: dag.run, with: { dag: child } }
  - { id: plain, run: "where plain; ls .git > <root>/notes/git" }
  - { id: review, action: human.task, with: { prompt: Land? } }
  - { id: land, action: git.land }
---
name: child
harnesses: { coder: { binary: coder } }
steps:
  - action: harness.run
    with: { provider: coder, prompt: work }
    repeat_policy: { repeat: until, condition: where condition }
`);
  expect(started.code, started.stderr).toBe(0);
  // What it could make in its `.git` is gone before anything runs there outside.
  expect(box.lines('notes/could')).toEqual(['commit', 'hook', 'redirect']);
  expect(box.lines('notes/git').filter((name) => ['hooks', 'commondir'].includes(name))).toEqual([]);

  box.sh('rm -r home/reprise/data/runs/*/workspace');
  await box.succeeds(box.decision('complete', 'review'));
  await eventually('the landing', () => box.read('user/my shop/app.txt') === 'one\ntwo\n');
  expect(box.lines('notes/where').filter((line) => line !== 'pre-commit inside')).toEqual([
    ...['setup outside', 'agent inside', 'condition inside', 'plain outside'],
    ...['setup outside', 'setup inside', 'pre-commit outside'],
  ]);

  box.write('notes/where', '');
  box.workflow(`
type: chain
workspace: { repo: "${repo}" }
sandbox: { write: [<root>/notes] }
steps: [{ run: echo three >> app.txt }, { action: git.land }]`);
  await box.succeeds(['start', 'flow']);
  expect(box.lines('notes/where'), 'with no approval').toEqual(['pre-commit inside']);
});

test('checks and critics are held too, and the agent hears why a check failed', async ({ box }) => {
  const repo = box.repository({ 'app.txt': 'one\n' });
  box.write('user/.kube/config', 'made-up');
  box.write('notes/where', '');
  box.program('where', 'test -e ~/.kube/config && at=outside || at=inside; echo "$1 $at" >> <root>/notes/where');
  box.program(
    'coder',
    `case "$*" in
  *'is hidden in the sandbox'*) echo 'May the check read the cluster settings?' > "$REPRISE_QUESTION_FILE";;
  *) echo two >> app.txt;;
esac`,
  );
  box.program('critic', `where critic; echo spoilt >> "$WORKSPACE/app.txt"; echo '{"accepted":true,"findings":[]}'`);
  const started = await box.start(`
workspace: { repo: "${repo}" }
sandbox: { write: [<root>/notes] }
harnesses: { coder: { binary: coder }, critic: { binary: critic } }
steps:
  - id: write
    action: harness.run
    with: { provider: coder, prompt: work }
    env: { WORKSPACE: "\${workspace.path}" }
    baseline: false
    when_stuck: ask
    checks:
      - where check
      - { run: where let-out, sandbox: false }
      - critic: { provider: critic, prompt: judge }
      - cat ~/.kube/config
`);
  expect(started.code, started.stderr).toBe(0);

  expect(box.lines('notes/where').slice(0, 3)).toEqual(['check inside', 'let-out outside', 'critic inside']);
  expect(JSON.stringify(await box.reaches('waiting'))).toContain('May the check read the cluster settings?');
  expect(box.sh('git -C repo show reprise/flow/r:app.txt')).toBe('one\ntwo');
});
