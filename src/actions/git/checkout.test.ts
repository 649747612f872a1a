import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failureOf, testAttempt } from '../attempt.fixture.ts';
import { serve } from '../request/server.fixture.ts';
import { action, reported } from '../running.fixture.ts';
import { testRepository } from './repository.fixture.ts';

const advance = 'printf two > a; git commit -qam two';

function setUp(script = '') {
  const repository = testRepository();
  const { home, scope, sh } = repository;
  sh(script);
  const checkOut = (inputs = {}) =>
    reported('git.checkout', { repository: 'app', path: 'copy', ...inputs }, { cwd: home, scope });
  return { ...repository, checkOut };
}

test('clones with a detached HEAD, and then follows the default branch wherever it goes', async () => {
  const { home, checkOut, sh } = setUp();
  const first = { operation: 'checkout', path: join(home, 'copy'), ref: 'main', commit: sh('git rev-parse HEAD') };
  expect(await checkOut()).toEqual({ ...first, cloned: true, changed: true });
  expect(sh('cd ../copy; cat a; git status -sb')).toBe('one## HEAD (no branch)');
  expect(await checkOut()).toEqual({ ...first, cloned: false, changed: false });
  const commit = sh(`git switch -qc trunk; ${advance}; git rev-parse HEAD`);
  expect(await checkOut()).toEqual({ ...first, ref: 'trunk', commit, cloned: false, changed: true });
  expect(sh('cat ../copy/a')).toBe('two');
});

test.each([0, 1])('a branch, a tag, a full ref and a hash are found at depth %d', async (depth) => {
  const refs = 'git branch old; git tag -a -m v1 v1; git update-ref refs/pull/1/head HEAD';
  const { checkOut, sh } = setUp(`git commit -q --allow-empty -m old; ${refs}; ${advance}`);
  const commit = sh('git rev-parse old');
  for (const ref of ['old', 'v1', 'refs/pull/1/head', commit]) {
    expect(await checkOut({ ref, depth, path: `copies/${ref}` })).toMatchObject({ ref, commit });
    expect(sh(`git -C ../copies/${ref} rev-list --count HEAD`)).toBe(depth ? '1' : '2');
    sh('git branch -D old || git tag -d v1 || true');
  }
});

test('depth 0 completes a shallow history, and depth 1 never cuts a whole one', async () => {
  const { checkOut, sh } = setUp(advance);
  const counts = [];
  for (const depth of [1, 0, 1]) {
    await checkOut({ depth });
    counts.push(sh('git -C ../copy rev-list --count HEAD'));
  }
  expect(counts).toEqual(['1', '2', '2']);
});

test('a moved tag and a deleted branch never give a stale commit', async () => {
  const { checkOut, sh } = setUp('git tag latest');
  await checkOut({ ref: 'latest' });
  const commit = sh(`${advance}; git tag -f latest >&2; git branch -m trunk; git rev-parse HEAD`);
  expect(await checkOut({ ref: 'latest' })).toMatchObject({ commit });
  expect(await failureOf(checkOut({ ref: 'main' }))).toBe('ref "main" not found');
});

test('local changes need force, which keeps untracked files', async () => {
  const { checkOut, sh } = setUp();
  await checkOut();
  sh(`${advance}; cd ../copy; printf mine > a; printf notes > b`);
  expect(await failureOf(checkOut())).toContain('unstaged changes');
  expect(sh('cat ../copy/a')).toBe('mine');
  await checkOut({ force: true });
  expect(sh('cat ../copy/a ../copy/b')).toBe('twonotes');
});

test('a clone whose ref was not found can be used by the next attempt', async () => {
  const { checkOut, sh } = setUp();
  await failureOf(checkOut({ ref: 'later' }));
  sh('git branch later');
  expect(await checkOut({ ref: 'later' })).toMatchObject({ changed: true });
  expect(sh('cat ../copy/a')).toBe('one');
});

test('an existing checkout keeps its origin, and says so', async () => {
  const { home, scope, checkOut } = setUp();
  await checkOut();
  const attempt = testAttempt({ cwd: home, scope });
  await action('git.checkout').run({ repository: 'other', path: 'copy' }, attempt);
  expect(attempt.err()).toContain('an origin other than with.repository');
});

test.each([
  ['', { path: 'app/a' }, 'not a directory'],
  ['', { path: '' }, 'must be a non-empty string'],
  ['mkdir sub; touch sub/x', { path: 'app/sub' }, 'target directory is not a git repository and is not empty'],
  ['mkdir -p sub/.git', { path: 'app/sub', force: true }, 'target directory is not a git repository and is not empty'],
  ['', { repository: 'nothing' }, 'clone failed'],
  ['', { repository: '--bare' }, /clone failed.*--bare/],
  ['git clone -q . ../copy; git -C ../copy remote set-url origin ../nothing', {}, 'fetch failed'],
  ...['gone', '--orphan', 'main~0', 'm*', 'f'.repeat(40)].map((ref) => ['', { ref }, `ref "${ref}" not found`]),
])('after `%s`, %j fails', async (script, inputs, fragment) => {
  expect(await failureOf(setUp(script).checkOut(inputs))).toMatch(fragment);
});

describe('credentials', () => {
  /** Serves `app` to one user, and records Git's command lines. */
  async function setUpServer(login: string) {
    const repository = setUp('git update-server-info; git config --global credential.helper store');
    const { root, script, sh } = repository;
    script('bin/git', `echo "$@" >> ~/commands; exec '${sh('command -v git')}' "$@"`);
    const server = await serve(async (response, { url, headers }) => {
      if (headers.authorization !== `Basic ${btoa(login)}`) {
        return response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
      }
      const file = await readFile(join(root, '.git', url.split('?')[0])).catch(() => undefined);
      return response.writeHead(file ? 200 : 404).end(file);
    });
    return { ...repository, ...server };
  }

  test.each([
    ['git:hush', '', { token: 'hush' }],
    ['me:hush "$(a)\\n', '', { username: 'me', password: 'hush "$(a)\\n' }],
    ['me:hush@', 'me:hush%40@', {}],
    ['hush:', 'hush@', {}],
  ])('%s reaches the server, and no command line or config', async (login, userinfo, inputs) => {
    const { checkOut, host, sh } = await setUpServer(login);
    for (const cloned of [true, false]) {
      expect(await checkOut({ repository: `http://${userinfo}${host}/`, ...inputs })).toMatchObject({ cloned });
    }
    expect(sh('cat ~/commands')).toContain('clone');
    expect(sh('grep -rl hush ~/commands ~/copy/.git || true')).toBe('');
    if (login !== 'hush:') expect(sh('cat ~/.git-credentials 2>&1 || true')).not.toContain('hush');
  });

  test("a token is not given to a checkout's different origin, and nothing prompts", async () => {
    const { checkOut, requests, sh, url } = await setUpServer('git:hush');
    const named = await serve((response) => response.end());
    sh(`git clone -q . ../copy; git -C ../copy remote set-url origin ${url}`);
    expect(await failureOf(checkOut({ repository: named.url, token: 'hush' }))).toContain('fetch failed');
    expect(requests.map((request) => request.headers.authorization)).toEqual([undefined]);
  });

  test.each([
    ['ssh://box', {}, 'git'],
    ['ssh://deploy@box', {}, 'deploy'],
    ['deploy@box:', { username: 'me' }, 'me'],
  ])('ssh to %s with %j logs in as %s, with the key and its passphrase', async (prefix, inputs, user) => {
    const { checkOut, home, root, script, sh } = setUp();
    const asks =
      '"$SSH_ASKPASS" "Enter passphrase for key"; "$SSH_ASKPASS" "Continue connecting?"; echo "$SSH_ASKPASS"';
    script('bin/ssh', `printf '%s\\n' "$@" > ~/args; (${asks}) > ~/answers; exec git upload-pack '${root}'`);
    await checkOut({ repository: `${prefix}/app`, ssh_key_path: 'my $key', ssh_passphrase: 'hush', ...inputs });
    expect(sh('head -4 ~/args').split('\n')).toEqual(['-l', user, '-i', join(home, 'my $key')]);
    const [answer, program, ...rest] = sh('cat ~/answers').split('\n');
    expect([answer, existsSync(program), rest]).toEqual(['hush', false, []]);
  });
});
