import { existsSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { sandbox } from './evidence.fixture.ts';
import { changedFiles, diffTrees } from './tree-diff.ts';

function repository(init = '') {
  const box = sandbox();
  box.sh(`git init -q ${init} app; cd app; mkdir src; echo one > src/a; seq 50 > b; echo gone > c
    echo '*.log' > .gitignore; git add .; git commit -qm start`);
  const round = async (checkout = 'app') => {
    const evidence = await box.record({ checkouts: [box.at(checkout)] });
    expect(evidence.problems).toBeUndefined();
    return evidence.trees[0];
  };
  const changes = (from, to) => changedFiles(box.dir, to.checkout, from, to.tree);
  return { ...box, round, changes };
}

test.each(['', '--object-format=sha256'])('records every change but ignored files (git init %s)', async (init) => {
  const { at, sh, round, changes } = repository(init);
  sh("cd app; echo two > src/a; mv b moved; rm c; echo new > 'né: w'; echo noise > x.log");
  const tree = await round('app/src');
  expect(tree).toMatchObject({ checkout: at('app'), head: sh('git -C app rev-parse HEAD') });
  expect(await changes(tree.head, tree)).toEqual([
    { path: 'c', change: 'deleted' },
    { path: 'moved', previousPath: 'b', change: 'renamed' },
    { path: 'né: w', change: 'added' },
    { path: 'src/a', change: 'modified' },
  ]);
});

test("leaves the user's repository as it was, and runs none of its hooks", async () => {
  const { at, dir, sh, write, round } = repository();
  sh('cd app; git config core.splitIndex true; echo staged > src/a; git add .; echo later > src/a; echo new > d');
  write('app/.git/hooks/post-index-change', '#!/bin/sh\ntouch ../hooked\n', 0o755);
  const fingerprint = () => sh('find app -type f -exec cksum {} + | sort');
  const before = fingerprint();
  await round();
  expect(fingerprint()).toBe(before);
  expect(existsSync(at('hooked'))).toBe(false);
  expect(readdirSync(dir).sort()).toEqual(['.gitignore', 'trees']);
});

test.each([
  ['no remote', 'true'],
  ['a remote', 'git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main'],
])('rounds outlive rewritten history and gc, with %s', async (_, setup) => {
  const { dir, sh, round } = repository();
  sh(`cd app; ${setup}; echo committed > src/a; git commit -qam work; echo staged > c; git add c`);
  const first = await round();
  sh('cd app; git reset -q --hard HEAD~; echo redone > src/a');
  const second = await round();
  sh('cd app; rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now');
  expect(() => sh(`git -C app cat-file -e ${first.head}`)).toThrow();
  expect(await diffTrees(dir, first.checkout, first.tree, second.tree)).toMatch(
    /-staged\n\+gone[\s\S]*-committed\n\+redone/,
  );
  expect(await diffTrees(dir, first.checkout, first.head, first.tree)).toContain('-gone\n+staged');
});

test('copies neither what is published nor what an earlier round kept', async () => {
  const { sh, round } = repository();
  const packed = () =>
    sh('for i in data/evidence/trees/*/objects/pack/*.idx; do git show-index < "$i"; done').split('\n');
  sh('cd app; git update-ref refs/remotes/origin/main HEAD; echo new > d');
  await round();
  expect(packed()).toHaveLength(3);
  sh('echo newer > app/e');
  await round();
  expect(packed()).toHaveLength(6);
});

test('a linked worktree is a checkout of its own, whose rounds outlive it', async () => {
  const { at, sh, record, changes } = repository();
  sh('cd app; git worktree add -q ../side; echo new > ../side/d');
  const { trees } = await record({ checkouts: ['app', 'app/src', 'side'].map(at) });
  sh('cd app; git worktree remove --force ../side');
  expect(trees.map((tree) => tree.checkout)).toEqual([at('app'), at('side')]);
  expect(await changes(trees[0].head, trees[0])).toEqual([]);
  expect(await changes(trees[1].head, trees[1])).toEqual([{ path: 'd', change: 'added' }]);
});

test('a repository with no commit, and even no file, has a tree', async () => {
  const { sh, round, changes } = repository();
  sh('git init -q fresh');
  expect(await changes(undefined, await round('fresh'))).toEqual([]);
  sh('echo a > fresh/a');
  const tree = await round('fresh');
  expect(tree.head).toBeUndefined();
  expect(await changes(undefined, tree)).toEqual([{ path: 'a', change: 'added' }]);
});

test('an edit in the same instant as the index, and of the same size, is seen', async () => {
  const { sh, round, changes } = repository();
  sh(`cd app; git config core.trustCtime false; touch -t 202001010000 src/a; git add .
    echo two > src/a; touch -t 202001010000 src/a .git/index`);
  const tree = await round();
  expect(await changes(tree.head, tree)).toEqual([{ path: 'src/a', change: 'modified' }]);
});

test('a conflict and a locked index do not matter', async () => {
  const { dir, sh, round } = repository();
  sh(`cd app; git checkout -qb side; echo x > c; git commit -qam x; git checkout -q main; echo y > c; git commit -qam y
    git merge side || touch .git/index.lock`);
  const tree = await round();
  expect(await diffTrees(dir, tree.checkout, tree.head, tree.tree)).toContain('+<<<<<<<');
});

test('attributes, diff drivers and inherited git variables change nothing', async () => {
  const { at, dir, sh, round } = repository();
  sh(`cd app; echo '* -diff' > .gitattributes; git config --global diff.external false
    git config --global diff.noprefix true; echo é > é`);
  vi.stubEnv('GIT_DIR', at('elsewhere'));
  const tree = await round();
  expect(await diffTrees(dir, tree.checkout, tree.head, tree.tree)).toContain('+++ b/é\n@@ -0,0 +1 @@\n+é\n');
});

test('evidence kept inside the checkout is not part of its tree', async () => {
  const { at, record } = repository();
  const dir = at('app/.home/evidence');
  const [tree] = (await record({ dir, checkouts: [at('app')] })).trees;
  expect(await changedFiles(dir, tree.checkout, tree.head, tree.tree)).toEqual([]);
});

test('two tasks can record at once', async () => {
  const { sh, round } = repository();
  sh('echo new > app/d');
  const [first, second] = await Promise.all([round(), round()]);
  expect(second).toEqual(first);
});

test.each([
  ['outside git', 'mkdir plain', 'plain'],
  ['that its repository ignores', 'mkdir app/work.log', 'app/work.log'],
  ['below a repository of dotfiles', 'git init -q home; mkdir home/work', 'home/work'],
])('a directory %s has no tree', async (_, setup, directory) => {
  const { sh, round } = repository();
  sh(setup);
  expect(await round(directory)).toBeUndefined();
});

test('what cannot be recorded is noted, and the rest is kept', async () => {
  const { at, sh, record, changes } = repository();
  sh('cd app; git init -q nested; echo new > d');
  const { trees, problems } = await record({ checkouts: [at('gone'), at('app')] });
  expect(problems).toEqual([expect.stringContaining(at('gone')), expect.stringContaining('nested')]);
  expect(await changes(trees[0].head, trees[0])).toEqual([{ path: 'd', change: 'added' }]);
});

test('a diff takes only hashes, of a checkout that was recorded', async () => {
  const { at, dir, round } = repository();
  const { checkout, tree } = await round();
  await expect(diffTrees(dir, checkout, '--output=x', tree)).rejects.toThrow('not the hash');
  await expect(diffTrees(dir, at('other'), tree, tree)).rejects.toThrow('no tree of');
});
