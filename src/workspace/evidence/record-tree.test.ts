import { existsSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { RecordedTrees } from '../diff/recorded-trees.ts';
import { sandbox } from './evidence.fixture.ts';
import { noteStartOfWork } from './start-of-work.ts';

async function changedFiles(dir, checkout, from, to) {
  const entries = await (await RecordedTrees.open(dir, { checkout })).compare(from, to);
  return entries.map(({ path, previousPath, change }) => ({ path, previousPath, change }));
}

const diffTrees = async (dir, checkout, from, to) => (await RecordedTrees.open(dir, { checkout })).patch(from, to);

async function repository(init = '') {
  const box = sandbox();
  box.sh(`git init -q ${init} app; cd app; mkdir src; echo one > src/a; seq 50 > b; echo gone > c
    echo '*.log' > .gitignore; git add .; git commit -qm start`);
  await noteStartOfWork([box.dir], box.at('app'), new AbortController().signal);
  const round = async (checkout = 'app') => {
    const evidence = await box.record({ checkouts: [box.at(checkout)] });
    expect(evidence.problems).toBeUndefined();
    return evidence.trees[0];
  };
  const changes = (from, to) => changedFiles(box.dir, to.checkout, from, to.tree);
  return { ...box, round, changes };
}

test.each(['', '--object-format=sha256'])('records every change but ignored files (git init %s)', async (init) => {
  const { at, sh, round, changes } = await repository(init);
  sh("cd app; echo two > src/a; mv b moved; rm c; echo new > 'né: w'; echo noise > x.log");
  const tree = await round('app/src');
  expect(tree).toMatchObject({ checkout: at('app'), head: sh('git -C app rev-parse HEAD') });
  expect(await changes(tree.start, tree)).toEqual([
    { path: 'c', change: 'deleted' },
    { path: 'moved', previousPath: 'b', change: 'renamed' },
    { path: 'né: w', change: 'added' },
    { path: 'src/a', change: 'modified' },
  ]);
});

test("leaves the user's repository as it was, and runs none of its hooks", async () => {
  const { at, dir, sh, write, round } = await repository();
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
  const { dir, sh, round } = await repository();
  sh(`cd app; ${setup}; echo committed > src/a; git commit -qam work; echo staged > c; git add c`);
  const first = await round();
  sh('cd app; git reset -q --hard HEAD~; echo redone > src/a');
  const second = await round();
  sh('cd app; rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now');
  expect(() => sh(`git -C app cat-file -e ${first.head}`)).toThrow();
  expect(await diffTrees(dir, first.checkout, first.tree, second.tree)).toMatch(
    /-staged\n\+gone[\s\S]*-committed\n\+redone/,
  );
  expect(await diffTrees(dir, first.checkout, first.start, first.tree)).toContain('-gone\n+staged');
});

test('copies only what changed, and that once, though the repository has no remote', async () => {
  const { sh, round } = await repository();
  const packed = () =>
    sh('for i in data/evidence/trees/*/objects/pack/*.idx; do git show-index < "$i"; done | cut -d" " -f2').split('\n');
  const atStart = packed().length;
  sh('echo new > app/d');
  await round();
  // The file and the root directory.
  expect(packed()).toHaveLength(atStart + 2);
  sh('echo newer > app/e');
  await round();
  expect(packed()).toHaveLength(atStart + 4);
  for (const same of ['src', 'b']) expect(packed()).not.toContain(sh(`git -C app rev-parse HEAD:${same}`));
});

test('a linked worktree is a checkout of its own, whose rounds outlive it', async () => {
  const { at, sh, record, changes } = await repository();
  sh('cd app; git worktree add -q ../side; echo new > ../side/d');
  const { trees } = await record({ checkouts: ['app', 'app/src', 'side'].map(at) });
  sh('cd app; git worktree remove --force ../side');
  expect(trees.map((tree) => tree.checkout)).toEqual([at('app'), at('side')]);
  expect(await changes(trees[0].start, trees[0])).toEqual([]);
  expect(await changes(trees[1].start, trees[1])).toEqual([{ path: 'd', change: 'added' }]);
});

test('a repository with no commit, and even no file, has a tree', async () => {
  const { sh, round, changes } = await repository();
  sh('git init -q fresh');
  const empty = await round('fresh');
  expect(await changes(empty.start, empty)).toEqual([]);
  sh('echo a > fresh/a');
  const tree = await round('fresh');
  expect(tree.head).toBeUndefined();
  expect(await changes(tree.start, tree)).toEqual([{ path: 'a', change: 'added' }]);
});

test('an edit in the same instant as the index, and of the same size, is seen', async () => {
  const { sh, round, changes } = await repository();
  sh(`cd app; git config --global core.trustCtime false; touch -t 202001010000 src/a; git add .
    echo two > src/a; touch -t 202001010000 src/a .git/index`);
  const tree = await round();
  expect(await changes(tree.start, tree)).toEqual([{ path: 'src/a', change: 'modified' }]);
});

test('a conflict and a locked index do not matter', async () => {
  const { dir, sh, round } = await repository();
  sh(`cd app; git checkout -qb side; echo x > c; git commit -qam x; git checkout -q main; echo y > c; git commit -qam y
    git merge side || touch .git/index.lock`);
  const tree = await round();
  expect(await diffTrees(dir, tree.checkout, tree.start, tree.tree)).toContain('+<<<<<<<');
});

test('attributes, diff drivers and inherited git variables change nothing', async () => {
  const { at, dir, sh, round } = await repository();
  sh(`cd app; echo '* -diff' > .gitattributes; git config --global diff.external false
    git config --global diff.noprefix true; echo é > é`);
  vi.stubEnv('GIT_DIR', at('elsewhere'));
  const tree = await round();
  expect(await diffTrees(dir, tree.checkout, tree.start, tree.tree)).toContain('+++ b/é\n@@ -0,0 +1 @@\n+é\n');
});

test('evidence kept inside the checkout is not part of its tree', async () => {
  const { at, record } = await repository();
  const dir = at('app/.home/evidence');
  await noteStartOfWork([dir], at('app'), new AbortController().signal);
  const [tree] = (await record({ dir, checkouts: [at('app')] })).trees;
  expect(await changedFiles(dir, tree.checkout, tree.start, tree.tree)).toEqual([]);
});

test('two tasks can record at once', async () => {
  const { sh, round } = await repository();
  sh('echo new > app/d');
  const [first, second] = await Promise.all([round(), round()]);
  expect(second).toEqual(first);
});

test.each([
  ['outside git', 'mkdir plain', 'plain'],
  ['that its repository ignores', 'mkdir app/work.log', 'app/work.log'],
  ['below a repository of dotfiles', 'git init -q home; mkdir home/work', 'home/work'],
])('a directory %s has no tree', async (_, setup, directory) => {
  const { sh, round } = await repository();
  sh(setup);
  expect(await round(directory)).toBeUndefined();
});

test('what cannot be recorded is noted, and the rest is kept', async () => {
  const { at, sh, record, changes } = await repository();
  sh('cd app; git init -q --object-format=sha256 nested; echo new > d');
  const { trees, problems } = await record({ checkouts: [at('gone'), at('app')] });
  expect(problems).toEqual([expect.stringContaining(at('gone')), expect.stringContaining('nested')]);
  expect(await changes(trees[0].start, trees[0])).toEqual([{ path: 'd', change: 'added' }]);
});
