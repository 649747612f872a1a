import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { StandInGitHub } from './github.fixture.ts';
import { openForge } from './open-forge.ts';
import { readPullRequest } from './read-pull-request.ts';

const github = new StandInGitHub();
const dir = mkdtempSync(join(tmpdir(), 'reprise-forge-'));

beforeAll(async () => {
  await github.listen();
  const script = `#!/bin/sh\ntest "$*" = "auth token --hostname ${github.host}" -a -z "$LOGGED_OUT" && echo from-gh\n`;
  writeFileSync(join(dir, 'gh'), script, { mode: 0o755 });
});
afterAll(() => {
  github.close();
  rmSync(dir, { recursive: true });
});

function open(name = 'shop', more = {}) {
  const git = { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };
  const variables = { PATH: `${dir}:${process.env.PATH}`, HOME: dir, GH_HOST: github.host, ...git, ...more };
  const remote = `http://${github.host}/ada/${name}.git`;
  return openForge({ cwd: dir, remote, variables: new Map(Object.entries(variables)) });
}

test('a missing, wrong or read-only login is named', async () => {
  await expect(open('shop', { LOGGED_OUT: '1' })).rejects.toThrow('run `gh auth login`');
  await expect((await open('shop', { GH_ENTERPRISE_TOKEN: 'old' })).checkAccess()).rejects.toThrow(/401.*Bad cred/);
  await expect((await open('theirs')).checkAccess()).rejects.toThrow('may not push');
});

test('issues come from every page, oldest first, without pull requests', async () => {
  expect((await (await open()).issues('good & easy')).map(({ number }) => number)).toEqual([1, 2, 4, 5]);
});

test('a pull request is opened, found and read, and reading it again costs no quota', async () => {
  const forge = await open();
  const { number } = await forge.openPullRequest({ head: 'reprise/do/1', base: 'main', title: 'T', body: 'B' });
  expect(await forge.pullRequestsFrom('reprise/do/1', 0)).toMatchObject([{ number }]);
  expect(await forge.pullRequestsFrom('other', 0)).toEqual([]);
  await forge.describe(number, 'New');

  const reading = await readPullRequest(forge, { number, bots: ['Lint[bot]'] });
  expect(reading).toMatchObject({ state: 'open', description: 'New', isUnmergeable: false, mergeCommit: undefined });
  expect(reading.outsiders).toEqual(['eve', 'other[bot]']);
  expect(reading.comments.map(({ id, line }) => [id, line].join(' ').trim())).toEqual([
    'review:1',
    'line:1 1',
    'line:2 2',
    'comment:1',
  ]);
  expect(reading.ci.map(({ outcome }) => outcome)).toEqual(['failed', 'passed', 'pending', 'failed']);
  const log = await forge.logOf(reading.head, reading.ci[0]);
  expect([log.length, log.endsWith('1 test failed\n')]).toEqual([6144, true]);

  github.statuses.length = 0;
  expect(await readPullRequest(forge, { number, bots: ['Lint[bot]'] })).toEqual(reading);
  expect(github.statuses).not.toContain(200);
});

test('at a rate limit, nothing more is asked until it resets', async () => {
  const forge = await open();
  github.limitedUntil = Math.round(Date.now() / 1000) + 600;
  github.statuses.length = 0;
  for (const _ of [1, 2]) await expect(forge.issue(1)).rejects.toMatchObject({ retryAt: github.limitedUntil * 1000 });
  expect(github.statuses).toEqual([403]);
});
