import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

test("a run works apart from a dirty checkout, and nothing of the agent's git reaches it", async ({ box }) => {
  const agent = `
    cat .env.test made.txt >> <root>/seen
    echo agent >> app.txt; git commit -qam mine; git tag mine; git branch -f main
    git config core.fsmonitor 'touch <root>/ran'; git config filter.evil.clean 'touch <root>/ran; cat'
    mkdir -p .git/hooks; printf '#!/bin/sh\\ntouch <root>/ran' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
    echo '*.txt filter=evil' > .git/info/attributes; echo new > 'néw file.txt'`;
  const { flow, start, approve, sh, checkouts } = shop(box, agent, { '.gitignore': '.env.test\n' });
  sh('echo secretless > .env.test; echo mine >> other.txt; echo staged > staged.txt; git add staged.txt');
  const names =
    '{ id: names, run: "echo ${workspace.branch} ${workspace.base} ${workspace.path} $(pwd) > <root>/names" }';
  flow([write, names, review, land()], 'copy: [.env.test], setup: "echo made > made.txt; echo lock >> other.txt"');
  const before = sh('git status --porcelain; cat .git/config; git rev-parse main');

  expect((await start()).code).toBe(0);
  expect(box.lines('seen')).toEqual(['secretless', 'made']);
  const path = box.path(checkouts()[0]);
  expect(box.read('names')).toBe(`reprise/flow/r ${sh('git rev-parse main')} ${path} ${path}\n`);
  expect(sh('git status --porcelain; cat .git/config; git rev-parse main; git tag')).toBe(before);
  expect(sh('git -c core.quotePath=false diff --name-only main reprise/flow/r')).toBe('app.txt\nnéw file.txt');

  expect((await approve()).code).toBe(0);
  const { workspace, steps } = await box.reaches('succeeded');
  expect(steps[0].attempts[0].changes.files.map((file) => file.path)).toEqual(['app.txt', 'néw file.txt']);
  expect(workspace).toMatchObject({
    branchState: 'removed',
    landed: { commit: sh('git rev-parse main'), onto: 'main' },
  });
  expect(steps.at(-1).outputs).toEqual({ commit: workspace.landed.commit });
  expect(sh('git log -1 --format=%an%n%B')).toMatch(
    /^Test\nAdd a line.\n\nReprise-Run: flow:r\nReviewed-by: .+\nReprise-Round: 1$/,
  );
  expect(
    sh('git rev-list --count main; cat app.txt; git status --porcelain; git branch --format="%(refname:short)"'),
  ).toBe('2\none\nagent\n M other.txt\nA  staged.txt\nmain');
  expect(box.exists('ran')).toBe(false);
  expect(checkouts()).toEqual([]);
  sh('git fsck --strict');
});

test('the directory is made again from its snapshot, after the user has rewritten and pruned the base', async ({
  box,
}) => {
  const { flow, start, round, sh, checkouts } = shop(box, 'echo agent >> app.txt; cat made.txt >> <root>/seen');
  flow(undefined, 'setup: "cat app.txt >> <root>/setups; echo made > made.txt"');
  await start();
  box.remove(checkouts()[0]);
  sh(
    'git branch -D reprise/flow/r; git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now',
  );

  await box.succeeds(box.decision('push-back', 'review'));
  await round(2);
  expect(box.lines('setups')).toEqual(['one', 'one', 'one', 'agent']);
  expect(box.lines('seen')).toEqual(['made', 'made']);
  expect(sh('git show reprise/flow/r:app.txt; git ls-tree --name-only reprise/flow/r')).toBe(
    'one\nagent\nagent\napp.txt\nother.txt',
  );

  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await box.reaches('aborted');
  expect(checkouts()).toEqual([]);
  await box.succeeds(['cleanup', '--yes', '--retention-days', '0', 'flow']);
  expect(sh('git for-each-ref --format="%(refname)"')).toBe('refs/heads/main\nrefs/heads/reprise/flow/r');
});

test('a hand edit opens a new round, and a branch that the user has taken is left alone', async ({ box }) => {
  const { flow, start, approve, round, sh, checkouts } = shop(box);
  flow();
  await start();
  sh('git branch -f reprise/flow/r main');
  box.write(`${checkouts()[0]}/hand.txt`, 'by hand\n');

  expect((await approve()).stderr).toContain('hand.txt changed in the workspace');
  expect((await round(2))[1].evidence.trees[0].flagged).toEqual({ byOthers: { count: 1, first: ['hand.txt'] } });
  expect((await box.run(['review'])).stdout).toContain('+by hand');
  await approve(2);
  expect((await box.reaches('succeeded')).workspace.branchState).toBe('taken');
  expect(sh('git show --name-only --format=; git rev-list --count reprise/flow/r')).toBe('app.txt\nhand.txt\n1');
});

test('a child works in the workspace, even with a working_dir of its own', async ({ box }) => {
  const { repo, start, sh } = shop(box);
  box.workflow(`
type: chain
workspace: { repo: "${repo}" }
sandbox: false
steps:
  - { action: dag.run, with: { dag: inner } }
  - { action: git.land, with: { message: "From a child" } }
---
name: inner
working_dir: .
steps: [{ run: echo child > child.txt }]
`);
  expect((await start()).code).toBe(0);
  expect(sh('git show --name-only --format=%s')).toBe('From a child\n\nchild.txt');
});

test('a URL with a token in it is refused before git sees it', async ({ box }) => {
  const { stdout, stderr } = await box.start(
    '{ workspace: { repo: "https://token@127.0.0.1:1/a.git" }, steps: [{ run: "true" }] }',
  );
  expect(stdout + stderr).toContain('workspace.repo holds a login');
});

test.for([
  ['submodules', 'git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib/inner; git commit -qm sub', ''],
  ['Git LFS files', 'mkdir art; echo "*.png filter=lfs -text" > art/.gitattributes; git add .; git commit -qm lfs', ''],
  ['a detached HEAD', 'git checkout -q --detach', ''],
  ['an unborn HEAD', 'git checkout -q --orphan fresh', ''],
  ['the branch taken exists already', 'git branch taken', 'branch: taken'],
  ['workspace.setup failed (exit status 3)', 'true', 'setup: "exit 3"'],
])('it refuses by name before an agent runs: %s', async ([message, script, workspace], { box }) => {
  const { flow, start, sh, checkouts } = shop(box);
  sh(script);
  const branches = sh('git branch');
  flow(undefined, workspace);
  const { code, stdout, stderr } = await start();
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(message)]);
  expect([box.exists('prompts'), checkouts(), sh('git branch')]).toEqual([false, [], branches]);
});
