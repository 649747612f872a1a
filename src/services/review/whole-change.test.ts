import { describe, expect, test } from 'vitest';
import { RecordedTrees } from '../../workspace/diff/recorded-trees.ts';
import { checkoutDrift } from '../../workspace/evidence/checkout-drift.ts';
import { readChange } from './read-change.ts';
import { readContent } from './read-content.ts';
import { task } from './task.fixture.ts';
import { evidenceWarnings } from './warnings.ts';

const LIB = 'git init -q ../lib; echo lib > ../lib/l; git -C ../lib add .; git -C ../lib commit -qm lib';
const SUBMODULE = `${LIB}; git -c protocol.file.allow=always submodule add -q ../lib sub/lib; git commit -qm sub`;
const lines = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join('');

async function reviewed(files, options?) {
  const made = await task(files, options);
  const last = () => made.subject.node.rounds.at(-1).evidence;
  return {
    ...made,
    tree: () => last().trees[0],
    warnings: () => evidenceWarnings(last()),
    /** The lines that differ, by path. An edit from before the agent has its origin too. */
    async edits(from, to) {
      const change = await readChange(made.subject, { from, to });
      expect([change.problems, last().problems]).toEqual([[], undefined]);
      return Object.fromEntries(
        change.files.map(({ origin, path, hunks }) => [
          origin === 'tree' ? path : `${origin} ${path}`,
          hunks.flatMap((hunk) => hunk.lines.filter((line) => /^[+-]/.test(line))),
        ]),
      );
    },
  };
}

describe('what would ship is shown, and an approval is bound to it', () => {
  test.each([
    ['assume-unchanged', 'true', 'git update-index --assume-unchanged a; echo two > a', { a: ['-one', '+two'] }],
    ['skip-worktree', 'git update-index --skip-worktree a', 'echo two > a', { a: ['-one', '+two'] }],
    ['a deletion under skip-worktree', 'git update-index --skip-worktree a', 'rm a', { a: ['-one'] }],
    ['a submodule', SUBMODULE, 'echo more >> sub/lib/l', { 'sub/lib/l': ['+more'] }],
    ['a nested repository', `${LIB}; mv ../lib .`, 'echo new > lib/n', { 'lib/n': ['+new'] }],
    ['a NUL byte', 'true', "printf 'rm x\\n# \\000\\n' >> a", { a: ['+rm x', '+# \0'] }],
    ['a name that is not UTF-8', 'true', 'echo x > "$(printf \'n\\351\')"', { 'n\ufffd<E9>': ['+x'] }],
    ['a directory that became a link', 'true', 'mv d e; ln -s e d', { d: ['+e'], 'e/b': [] }],
    ['a file that became a directory', 'true', 'rm a; mkdir a; echo x > a/x', { a: ['-one'], 'a/x': ['+x'] }],
    ['a hook', 'true', 'echo curl > .git/hooks/pre-push', { '.git/hooks/pre-push': ['+curl'] }],
    [
      'a hook in an ignored directory',
      'mkdir .h; echo "*" > .h/.gitignore; git config core.hooksPath .h',
      'echo curl > .h/pre-push; chmod +x .h/pre-push',
      { '.git/hooks/pre-push': ['+curl'] },
    ],
    [
      'config, without its credentials',
      'true',
      'git config remote.origin.url https://me:hunter2@example.com/r; git config http.extraHeader "Bearer x"',
      { '.git/config': ['+remote.origin.url = https://*******@example.com/r', '+http.extraheader = *******'] },
    ],
    [
      "a submodule's hook",
      SUBMODULE,
      'echo curl > .git/modules/sub/lib/hooks/pre-push',
      { 'sub/lib/.git/hooks/pre-push': ['+curl'] },
    ],
  ])('%s', async (_, setup, edit, expected) => {
    const { round, edits, tree, dir, sh } = await reviewed({ a: 'one\n', 'd/b': 'b\n' }, { setup });
    await round('true');
    const first = tree();
    expect([first.tree, await checkoutDrift(dir, first)]).toEqual([first.before, undefined]);
    sh(`cd app; ${edit}`);
    expect((await checkoutDrift(dir, first)).paths).not.toEqual([]);
    await round('true');
    expect(await edits(1, 2)).toEqual(expected);
    expect(await edits(0, 2)).toEqual(expected);
    expect(await checkoutDrift(dir, tree())).toBeUndefined();
  });
});

test('what a sparse checkout leaves out is not deleted', async () => {
  const { round, edits } = await reviewed(
    { 'in/a': 'a\n', 'out/b': 'b\n' },
    { setup: 'git sparse-checkout set --sparse-index in' },
  );
  await round('echo x >> in/a');
  expect(await edits(0, 1)).toEqual({ 'in/a': ['+x'] });
});

test('a commit in a submodule shows as its files and its new commit, also after the submodule is gone', async () => {
  const { round, edits, sh } = await reviewed({ a: 'one\n' }, { setup: SUBMODULE });
  await round('cd sub/lib; echo more >> l; git commit -qam more');
  const [now, was] = sh('git -C app/sub/lib rev-parse HEAD HEAD~').split('\n');
  sh('rm -rf app');
  expect(await edits(0, 1)).toEqual({ 'sub/lib/.git/HEAD': [`-${was}`, `+${now}`], 'sub/lib/l': ['+more'] });
});

test('a submodule that the agent checks out is not shown as its work', async () => {
  const { round, edits } = await reviewed({ a: 'one\n' }, { setup: `${SUBMODULE}; git submodule deinit -q --all` });
  await round('true');
  await round('git submodule update -q --init; echo more >> sub/lib/l');
  for (const from of [0, 1]) {
    const own = Object.entries(await edits(from, 2)).filter(([path]) => !path.includes('.git/'));
    expect(own).toEqual([['sub/lib/l', ['+more']]]);
  }
});

test('a script with a NUL byte is in the unified diff once, and a binary file is not', async () => {
  const { round, tree, dir, write } = await reviewed({ 'run.sh': 'echo fine\n' });
  write('app/data.bin', new Uint8Array([1, 0, 2, 255, 3]));
  await round("printf 'echo hidden\\n\\000\\n' >> run.sh");
  const patch = await (await RecordedTrees.open(dir, tree())).patch(tree().start, tree().tree);
  expect(patch.match(/^(diff|Binary|\+echo).*/gm)).toEqual([
    'diff --git a/data.bin b/data.bin',
    'Binary files /dev/null and b/data.bin differ',
    'diff --git a/run.sh b/run.sh',
    '+echo hidden',
  ]);
});

test('edits from before the first agent are set apart, in the whole change alone', async () => {
  const { round, edits, warnings, tree, subject, at } = await reviewed(
    { a: 'one\n' },
    { setup: 'echo mine >> a; echo notes > todo' },
  );
  await round('true');
  expect(tree().tree).toBe(tree().before);
  await round('echo agent >> a');
  expect(await edits(0, 2)).toEqual({ a: ['+agent'], 'earlier a': ['+mine'], 'earlier todo': ['+notes'] });
  expect(await edits(1, 2)).toEqual({ a: ['+agent'] });
  expect(warnings()).toEqual([expect.stringMatching(/^Already uncommitted.*: a, todo\.$/)]);
  expect((await readContent(subject, 2, { origin: 'earlier', source: at('app'), path: 'a' })).size).toBe(9);
});

test('commits are listed, and what only they or the index would publish is pointed out', async () => {
  const { round, tree, warnings } = await reviewed({ a: 'one\n' });
  await round(`echo key > key; echo kept > old; git add .; git commit -qm wip; git rm -q key; git mv old new
    git commit -qm 'tidy é'; echo unseen > a; git add a; echo one > a`);
  expect(tree().commits).toMatchObject({
    count: 2,
    first: [{ subject: 'tidy é', author: 'Test' }, { subject: 'wip' }],
  });
  expect(warnings()).toEqual([
    expect.stringMatching(/^Committed and then removed.*: key\.$/),
    expect.stringMatching(/^Staged.*: a\.$/),
  ]);
});

describe('after the base branch has moved', () => {
  const setup = 'git worktree add -q ../main -b elsewhere; git checkout -qb topic; git -C ../main checkout -q main';
  const colleague =
    "(cd ../main; echo c > colleague; sed -i.b 's/^1$/first/' a; rm a.b; git add .; git commit -qm other)";

  test.each(['rebase -q --autostash', 'merge -q --no-edit --autostash'])(
    'git %s leaves only the own change',
    async (command) => {
      const { round, edits, tree, warnings } = await reviewed(
        { a: lines(20), b: 'b\n' },
        { setup: `${setup}; echo dirty >> b` },
      );
      await round('echo mine >> a; git commit -qm mine a');
      await round(`${colleague}; git ${command} main; echo later > later`);
      expect(await edits(0, 2)).toEqual({ a: ['+mine'], later: ['+later'], 'earlier b': ['+dirty'] });
      expect(await edits(1, 2)).toEqual({ later: ['+later'] });
      expect(await edits(0, 1)).toEqual({ a: ['+mine'], 'earlier b': ['+dirty'] });
      expect(tree().commits.first.map(({ subject }) => subject)).not.toContain('other');
      expect(warnings()).toContainEqual(expect.stringContaining('leaves out 1 commit that came from main'));
    },
  );

  test("the user's own commits on the branch are not the agent's, though a rebase makes them again", async () => {
    const { round, edits, tree } = await reviewed(
      { a: lines(20) },
      { setup: `${setup}; echo u > user; git add .; git commit -qm user` },
    );
    await round(`echo mine >> a; git commit -qam mine; ${colleague}; git rebase -q main`);
    expect(await edits(0, 1)).toEqual({ a: ['+mine'] });
    expect(tree().commits.first.map(({ subject }) => subject)).toEqual(['mine']);
  });

  test('how a conflict was resolved is shown', async () => {
    const { round, edits } = await reviewed({ a: lines(20) }, { setup });
    await round("sed -i.b 's/^1$/mine/' a; rm a.b; git commit -qam mine");
    await round(`${colleague}; git merge -q main || { echo both > a; seq 2 20 >> a; git commit -qam merged; }`);
    expect(await edits(1, 2)).toEqual({ a: ['-mine', '+both'] });
    expect(await edits(0, 2)).toEqual({ a: ['-first', '+both'] });
  });

  test.each([
    ['merged', 'git -C ../main merge -q topic'],
    ['pushed', 'git init -q --bare ../origin; git remote add origin ../origin; git push -q origin HEAD:main'],
  ])('work that the agent has %s to it stays in the change', async (_, publish) => {
    const { round, edits } = await reviewed({ a: 'one\n' }, { setup });
    await round(`echo mine >> a; git commit -qam mine; ${publish}`);
    expect(await edits(0, 1)).toMatchObject({ a: ['+mine'] });
  });
});

test('a directory that is no checkout is named, and the checkouts in it are shown', async () => {
  const { record, at, sh } = await reviewed({ a: 'one\n' });
  sh('mkdir plain empty; echo x > plain/x; echo two > app/a');
  const evidence = await record({ checkouts: ['plain', 'empty', ''].map(at) });
  expect(evidence.trees).toMatchObject([{ checkout: at('app') }]);
  expect(evidence.trees[0].tree).not.toBe(evidence.trees[0].before);
  expect(evidenceWarnings(evidence)).toEqual([
    ...['plain', 'empty'].map(
      (dir) => `${at(dir)} is not a git checkout, so what an agent changed there is not shown.`,
    ),
    expect.stringContaining('only changes to the checkouts inside it are shown'),
  ]);
});

test.each([
  ['a listed file', 'files/*', 'test.log'],
  ['a tree', 'trees/*/objects/pack/*.pack', 'app'],
])('the altered copy of %s is reported and not shown', async (_, copies, name) => {
  const { round, subject, sh, at } = await reviewed({ a: 'one\n' }, { paths: ['test.log'] });
  await round('echo FAILED > ../artifacts/test.log; echo two > a');
  sh(`for copy in data/evidence/${copies}; do chmod u+w $copy; printf PASSED | dd of=$copy conv=notrunc; done`);
  const { files, problems } = await readChange(subject, { from: 0, to: 1 });
  expect(files).toHaveLength(1);
  expect(problems).toEqual([expect.stringMatching(`${name}.*no longer matches its hash`)]);
  const ref = name === 'app' ? { origin: 'tree', source: at('app'), path: 'a' } : { origin: 'artifact', path: name };
  await expect(readContent(subject, 1, ref)).rejects.toThrow('no longer matches its hash');
});
