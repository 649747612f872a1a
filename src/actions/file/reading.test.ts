import { execFileSync } from 'node:child_process';
import { chmodSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, temporaryDirectory, testAttempt } from '../attempt.fixture.ts';
import { action, plant, printed, reported } from '../running.fixture.ts';

function setUp() {
  const tree = { 'a.txt': 'hello', '.env': '', 'b (1).md': 'b', 'dir/c.txt': 'c', 'empty/': '', link: '-> dir' };
  const cwd = plant(temporaryDirectory(), tree);
  chmodSync(join(cwd, 'a.txt'), 0o640);
  utimesSync(join(cwd, 'a.txt'), 0, 86_400);
  return { cwd };
}

const info = { type: 'file', size: 5, mode: '-rw-r-----', modTime: '1970-01-02T00:00:00.000Z' };

test('file.stat describes a file, a link, what a link points to, and nothing', async () => {
  const place = setUp();
  const stat = (inputs) => reported('file.stat', inputs, place);
  const at = (name) => ({ operation: 'stat', path: join(place.cwd, name) });
  expect(await stat({ path: 'a.txt' })).toEqual({ ...at('a.txt'), exists: true, ...info });
  expect(await stat({ path: 'link' })).toMatchObject({ type: 'symlink', mode: expect.stringMatching(/^Lrwx/) });
  expect(await stat({ path: 'link', follow_symlinks: true })).toMatchObject({ type: 'directory' });
  expect(await stat({ path: '.env' })).not.toHaveProperty('size');
  expect(await stat({ path: 'n', missing_ok: true })).toEqual({ ...at('n'), exists: false });
});

test('file.read prints the exact bytes', async () => {
  const attempt = testAttempt();
  const bytes = Buffer.from([0xef, 0xbb, 0xbf, 0, 0xff, 13, 10]);
  writeFileSync(join(attempt.cwd, 'a'), bytes);
  await action('file.read').run({ path: 'a', max_bytes: 7 }, attempt);
  expect(attempt.bytes()).toEqual(bytes);
});

test('file.read as JSON', async () => {
  const place = setUp();
  const read = (path) => reported('file.read', { path, format: 'json' }, place);
  const path = join(place.cwd, 'a.txt');
  expect(await read('a.txt')).toEqual({ operation: 'read', path, ...info, content: 'hello', bytes: 5 });
  expect(Object.keys(await read('.env'))).toEqual(['operation', 'path', 'type', 'mode', 'modTime']);
  const long = '"é😀\n€'.repeat(50_000);
  plant(place.cwd, { long });
  expect((await read('long')).content === long).toBe(true);
});

test.each([
  ['stat', { path: 'n' }, 'no such file or directory'],
  ['read', { path: 'dir' }, 'cannot read a directory'],
  ['read', { path: 'pipe' }, 'cannot read a named pipe'],
  ['read', { path: 'a.txt', max_bytes: 4 }, 'exceeds max_bytes'],
  ['list', { path: 'a.txt' }, 'path must be a directory'],
])('file.%s %j fails', async (operation, inputs, fragment) => {
  const place = setUp();
  execFileSync('mkfifo', ['pipe'], place);
  expect(await failureOf(printed(`file.${operation}`, inputs, place))).toContain(fragment);
});

test.each([
  [{}, ['.env', 'a.txt', 'b (1).md', 'link'], 3],
  [{ recursive: true, include_dirs: true }, ['.env', 'a.txt', 'b (1).md', 'dir', 'dir/c.txt', 'empty', 'link'], 4],
  [{ recursive: true, pattern: '**/*.txt' }, ['a.txt', 'dir/c.txt'], 2],
  [{ recursive: true, pattern: '*.{txt,env}' }, ['.env', 'a.txt'], 2],
  [{ pattern: 'b (1).*' }, ['b (1).md'], 1],
  [{ pattern: '[!a.]*' }, ['b (1).md', 'link'], 1],
  [{ path: 'link' }, ['c.txt'], 1],
  [{ path: 'empty' }, undefined, undefined],
])('file.list %j', async (inputs, paths, files) => {
  const result = await reported('file.list', { path: '.', ...inputs }, setUp());
  expect([result.entries?.map((entry) => entry.path), result.files]).toEqual([paths, files]);
});

test('an entry of file.list', async () => {
  const { entries } = await reported('file.list', { path: '.', pattern: 'a.txt' }, setUp());
  expect(entries).toEqual([{ path: 'a.txt', ...info, isDir: false, isRegular: true, isSymlink: false }]);
});
