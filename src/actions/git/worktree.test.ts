import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../process/clock.ts';
import { failureOf, testAttempt } from '../attempt.fixture.ts';
import { action } from '../running.fixture.ts';
import { testRepository } from './repository.fixture.ts';

function setUp(script = '') {
  const repository = testRepository();
  const { root, scope, sh } = repository;
  sh(script);
  const run = async (operation, inputs, overrides = {}) => {
    const attempt = testAttempt({ cwd: root, scope, ...overrides });
    const result = await action(`git.worktree.${operation}`).run(inputs, attempt);
    expect(attempt.out()).toBe('');
    expect(Object.keys(result.outputs)).toEqual(action(`git.worktree.${operation}`).outputNames({}));
    return result.outputs;
  };
  const snapshot = () => sh('git worktree list --porcelain; git for-each-ref; find .. -name .git -prune -o -print');
  return { ...repository, run, snapshot };
}

const tree = 'git worktree add -q -b fix ../tree';
const unmerged = `${tree}; git -C ../tree commit -q --allow-empty -m work`;
const withStoreRetry = { timeout: 30_000 };

describe('git.worktree.add', () => {
  test('creates a branch and its worktree, and then reuses them untouched', async () => {
    const { root, run, sh } = setUp();
    const inputs = { branch: 'fix/a', create_branch: true };
    const path = `${root}.worktrees/fix/a`;
    const made = {
      path,
      branch: 'fix/a',
      commit: sh('git rev-parse HEAD'),
      worktree_created: true,
      branch_created: true,
    };
    expect(await run('add', inputs)).toEqual(made);
    const commit = sh(`cd '${path}'; git commit -q --allow-empty -m work; printf two > a; git rev-parse HEAD`);
    expect(await run('add', inputs)).toEqual({ ...made, commit, worktree_created: false, branch_created: false });
    expect(readFileSync(join(path, 'a'), 'utf8')).toBe('two');
  });

  test('a generated branch belongs to one run, step and loop item', async () => {
    const { run, scope } = setUp();
    const variants = [{}, {}, { run: { id: 'other' } }, { step: { name: '..é .lock' } }];
    const branches = [];
    for (const overrides of [...variants, { scope: { ...scope, item: { index: 1 } } }]) {
      branches.push((await run('add', {}, overrides)).branch);
    }
    expect(branches.map((branch) => branches.indexOf(branch))).toEqual([0, 0, 2, 3, 4]);
    expect(branches[0]).toMatch(/^dagu\/step-/);
  });

  test('an existing branch is checked out unmoved, despite a base and a tag of its name', async () => {
    const { run, sh } = setUp('git branch old; git commit -q --allow-empty -m two; git tag old; mkdir ../tree');
    const outputs = await run('add', { branch: 'old', create_branch: true, base: 'nothing', path: '../tree' });
    expect(outputs).toMatchObject({ commit: sh('git rev-parse HEAD~'), worktree_created: true, branch_created: false });
    expect(sh('git -C ../tree symbolic-ref HEAD')).toBe('refs/heads/old');
  });

  test.each([
    ['git branch b; git update-ref refs/remotes/origin/b $NEW; git tag b $NEW', 'b'],
    ['git update-ref refs/remotes/origin/b HEAD; git tag b $NEW', 'b'],
    ['git update-ref refs/remotes/origin/b HEAD', 'origin/b'],
    ['git tag -a -m tag b', 'b'],
    ['', 'hash'],
  ])('the base after `%s` is found by %s', async (script, name) => {
    const { run, sh } = setUp(`NEW=$(git commit-tree -p HEAD -m two HEAD:)\n${script}\ngit reset -q $NEW`);
    const commit = sh('git rev-parse HEAD~');
    expect(await run('add', { base: name === 'hash' ? commit : name })).toMatchObject({ commit });
  });

  test.each([
    ['mkdir sub', 'app/sub', 'app/t'],
    ['', 'app/not/yet', 'app/t'],
    [tree, 'tree', 'tree/t'],
    ['git clone -q --bare . ../bare.git', 'bare.git', 'bare.git/t'],
    ['ln -s app ../link', 'link', 'app/t'],
  ])('after `%s`, from %s, a relative path is %s', async (script, cwd, expected) => {
    const { home, run } = setUp(script);
    const place = { cwd: join(home, cwd) };
    expect(await run('add', { path: 'x/../t' }, place)).toMatchObject({ path: join(home, expected) });
    expect(await run('remove', { path: 't' }, place)).toMatchObject({ worktree_removed: true });
  });

  test('a path through a symlink is reused, and GIT_DIR is not obeyed', async () => {
    const { home, run, scope } = setUp('mkdir ../real; ln -s real ../link');
    const overrides = { scope: { ...scope, variables: new Map([['GIT_DIR', join(home, 'elsewhere')]]) } };
    await run('add', { path: '../link/t' }, overrides);
    expect(await run('add', { path: '../link/t' })).toMatchObject({
      path: join(home, 'link/t'),
      worktree_created: false,
    });
  });

  test('fails outside a repository, and without git', async () => {
    const { home, run, scope } = setUp('mkdir ../plain');
    expect(await failureOf(run('add', {}, { cwd: join(home, 'plain') }))).toContain('not a git repository');
    const bare = { scope: { ...scope, variables: new Map([['PATH', home]]) } };
    expect(await failureOf(run('add', {}, bare))).toContain('cannot run git');
  });
});

describe('git.worktree.remove', () => {
  const both = { branch: 'fix', delete_branch: true };

  test.each([
    [tree, { path: '../tree' }, true, false],
    [tree, { ...both, path: '../tree' }, true, true],
    [`${tree}; touch ../tree/new`, { branch: 'fix', force: true }, true, false],
    [`${tree}; rm -r ../tree`, both, true, true],
    [`${tree}; rm -r ../tree; mkdir ../tree`, both, true, true],
    [`${tree}; git worktree lock --reason initializing ../tree`, both, true, true],
    [unmerged, { ...both, force_delete_branch: true }, true, true],
    ['git branch fix', both, false, true],
  ])('after `%s`, %j', async (script, inputs, removed, deleted) => {
    const { home, run, sh } = setUp(script);
    const path = removed ? join(home, 'tree') : '';
    expect(await run('remove', inputs)).toEqual({
      path,
      branch: 'fix',
      worktree_removed: removed,
      branch_deleted: deleted,
    });
    expect([existsSync(join(home, 'tree')), sh('git worktree list | wc -l')]).toEqual([false, '1']);
    expect(sh('git branch --list fix')).toBe(deleted ? '' : 'fix');
    expect(await run('remove', inputs)).toMatchObject({ worktree_removed: false, branch_deleted: false });
  });

  test('a directory that is no worktree is left alone', async () => {
    const { root, run } = setUp('mkdir sub');
    const outputs = await run('remove', { path: 'sub', force: true });
    expect(outputs).toEqual({ path: join(root, 'sub'), branch: '', worktree_removed: false, branch_deleted: false });
    expect(existsSync(outputs.path)).toBe(true);
  });

  test('from inside the worktree, its own HEAD does not make its branch merged', async () => {
    const { home, run, sh } = setUp(unmerged);
    const inside = { cwd: join(home, 'tree') };
    expect(await failureOf(run('remove', both, inside))).toContain('is not merged into repository HEAD');
    sh('git merge -q fix');
    expect(await run('remove', both, inside)).toMatchObject({ worktree_removed: true, branch_deleted: true });
  });
});

const create = { branch: 'new', create_branch: true };

test.each([
  ['add', `${tree}; rm -r ../tree`, { branch: 'fix', path: '../tree' }, /stale registration.*git.worktree.remove/],
  ['add', `${tree}; git worktree lock --reason initializing ../tree`, { branch: 'fix', path: '../tree' }, 'stale'],
  ['add', tree, { branch: 'fix' }, 'is already checked out at'],
  ['add', '', { branch: 'main', path: '.' }, 'is already checked out at'],
  ['add', tree, { ...create, path: '../tree' }, 'is already registered for branch "fix"'],
  ['add', '', { ...create, path: 'a' }, 'is not a directory'],
  ['add', '', { ...create, path: 'a/b' }, 'is not a directory'],
  ['add', 'mkdir full; touch full/x', { ...create, path: 'full' }, 'is not empty'],
  ...['a..b', '--detach', 'HEAD', '@{-1}'].map((branch) => ['add', '', { ...create, branch }, 'invalid branch']),
  ['add', '', { branch: 'new' }, 'does not exist; set create_branch'],
  ...['gone', '--all', 'main~0'].map((base) => ['add', '', { ...create, base }, 'does not resolve to a local commit']),
  ['remove', `${tree}; touch ../tree/new`, { branch: 'fix' }, 'has uncommitted changes'],
  ['remove', `${tree}; git worktree lock ../tree`, { branch: 'fix', force: true }, 'is locked'],
  ['remove', '', { path: '.', force: true }, 'refusing to remove primary working tree'],
  ['remove', '', { branch: 'main', delete_branch: true }, 'refusing to remove primary working tree'],
  ['remove', tree, { branch: 'fix', path: '../other' }, 'identify different worktrees'],
  ['remove', tree, { branch: 'other', path: '../tree' }, 'is registered for branch "fix"'],
  ['remove', unmerged, { branch: 'fix', delete_branch: true, force: true }, 'is not merged into repository HEAD'],
  [
    'remove',
    `${tree}; git worktree add -qf ../twin fix`,
    { branch: 'fix', path: '../tree', delete_branch: true },
    'is checked out at',
  ],
  ['remove', `${tree}; git worktree add -q ../tree/inner`, { branch: 'fix', force: true }, 'holds another worktree'],
  [
    'remove',
    'git worktree add -q --detach ../tree; git -C ../tree commit -q --allow-empty -m work',
    { path: '../tree', force: true },
    'no branch or tag holds',
  ],
])('%s after `%s` refuses %j and changes nothing', async (operation, script, inputs, fragment) => {
  const { root, scope, snapshot } = setUp(script);
  const before = snapshot();
  const attempt = testAttempt({ cwd: root, scope });
  expect(await failureOf(action(`git.worktree.${operation}`).run(inputs, attempt))).toMatch(fragment);
  for (const part of [fragment, `git.worktree.${operation}`, root, inputs.branch ?? inputs.path]) {
    expect(attempt.err()).toMatch(part);
  }
  expect(snapshot()).toBe(before);
});

describe('processes', () => {
  test('rivals for one worktree take turns', async () => {
    const { run } = setUp();
    const results = await Promise.all([1, 2, 3, 4].map(() => run('add', create)));
    expect(results.map((outputs) => outputs.worktree_created).sort()).toEqual([false, false, false, true]);
  });

  test("another process's lock holds until that process dies, and a stop meanwhile changes nothing", async () => {
    const { root, run, snapshot } = setUp();
    const program = `import('${import.meta.dirname}/../../workspace/storage/lock.ts').then(({ withLock }) => withLock(process.argv[1],
      new AbortController().signal, () => new Promise(() => { console.log('held'); process.stdin.resume(); })))`;
    const holder = spawn(process.execPath, [
      '--import',
      'tsx',
      '-e',
      program,
      join(root, '.git/reprise-worktree-mutex'),
    ]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, 'data');
    const before = snapshot();
    const controller = new AbortController();
    const sleep = vi.spyOn(systemClock, 'sleep');
    const failure = failureOf(run('add', create, { signal: controller.signal }));
    await expect.poll(() => sleep, withStoreRetry).toHaveBeenCalled();
    controller.abort();
    expect([await failure, snapshot()]).toEqual(['git.worktree.add was stopped', before]);
    const waiting = run('add', create);
    holder.kill('SIGKILL');
    expect(await waiting).toMatchObject({ worktree_created: true });
  });

  test("a stop ends Git's hooks too, and frees the lock", async () => {
    const { home, run, script, sh } = setUp();
    script('app/.git/hooks/post-checkout', 'trap "" TERM; echo $$ > ~/draft; mv ~/draft ~/pid; exec sleep 600');
    const controller = new AbortController();
    const failure = failureOf(run('add', create, { signal: controller.signal }));
    await expect.poll(() => existsSync(join(home, 'pid')), withStoreRetry).toBe(true);
    controller.abort();
    expect(await failure).toBe('git.worktree.add was stopped');
    const state = () => String(spawnSync('ps', ['-o', 'stat=', '-p', sh('cat ~/pid')]).stdout).trim();
    await expect.poll(state, withStoreRetry).toMatch(/^(Z.*)?$/);
    expect(await run('remove', { branch: 'new' })).toMatchObject({ worktree_removed: true });
  });

  test('a process that a hook leaves behind does not hold up the step', async () => {
    const { run, script, sh } = setUp();
    script('app/.git/hooks/post-checkout', 'sleep 600 & echo $! > ~/pid');
    expect(await run('add', create)).toMatchObject({ worktree_created: true });
    process.kill(Number(sh('cat ~/pid')));
  });
});

test("removing by the primary checkout's branch succeeds and changes nothing", async () => {
  const { root, scope, snapshot } = setUp('echo edit > a; touch new');
  const before = snapshot();
  const inputs = { branch: 'main', force: true };
  const result = await action('git.worktree.remove').run(inputs, testAttempt({ cwd: root, scope }));
  expect(result.outputs).toEqual({ path: '', branch: 'main', worktree_removed: false, branch_deleted: false });
  expect(snapshot()).toBe(before);
});
