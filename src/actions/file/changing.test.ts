import { chmodSync, statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { emptyScope } from '../../values/scope.ts';
import { failureOf, temporaryDirectory, testAttempt } from '../attempt.fixture.ts';
import { plant, reported, treeOf } from '../running.fixture.ts';
import { removablePath } from './write.ts';

vi.mock('node:fs/promises', { spy: true });

const start = { a: 'A', b: 'BB', 'dir/c': 'CCC', 'dir/link': '-> c', 'empty/': '', 'to-a': '-> a', 'to-dir': '-> dir' };
const modeOf = (root: string, path: string) => (statSync(join(root, path)).mode & 0o777).toString(8);

function setUp() {
  const cwd = plant(join(temporaryDirectory(), 'work'), start);
  return { cwd, scope: { ...emptyScope, inherited: new Map([['HOME', join(cwd, 'dir')]]) } };
}

const gone = undefined;

test.each([
  ['write', { path: 'n', content: 'é' }, { n: 'é' }, { bytes: 2, created: true }],
  ['write', { path: 'n', content: '', atomic: false }, { n: '' }, { created: true }],
  ['write', { path: 'a', content: 'x', overwrite: 'true' }, { a: 'x' }, { bytes: 1, created: true }],
  ['write', { path: 'b', content: 'x', overwrite: true, atomic: false }, { b: 'x' }, { bytes: 1, created: true }],
  ['write', { path: 'p/q/n', content: 'x', create_dirs: true }, { 'p/q/n': 'x' }, { bytes: 1, created: true }],
  ['mkdir', { path: 'p/q' }, { 'p/q/': '' }, { created: true }],
  ['mkdir', { path: 'dir' }, {}, { created: true }],
  ['delete', { path: 'a' }, { a: gone }, { deleted: true }],
  ['delete', { path: 'n', missing_ok: true }, {}, { deleted: false }],
  ['delete', { path: 'dir', recursive: true }, { 'dir/c': gone, 'dir/link': gone }, { deleted: true }],
  ['delete', { path: 'to-dir', recursive: true }, { 'to-dir': gone }, { deleted: true }],
  ['copy', { source: 'a', destination: 'n' }, { n: 'A' }, { files: 1, bytes: 1, copied: true }],
  ['copy', { source: 'a', destination: 'b', overwrite: true }, { b: 'A' }, { files: 1, bytes: 1, copied: true }],
  [
    'copy',
    { source: 'a', destination: 'p/n', create_dirs: true },
    { 'p/n': 'A' },
    { files: 1, bytes: 1, copied: true },
  ],
  ['copy', { source: 'to-a', destination: 'n' }, { n: '-> a' }, { files: 1, copied: true }],
  ['copy', { source: 'to-a', destination: 'b', overwrite: true }, { b: '-> a' }, { files: 1, copied: true }],
  [
    'copy',
    { source: 'to-a', destination: 'n', follow_symlinks: true },
    { n: 'A' },
    { files: 1, bytes: 1, copied: true },
  ],
  [
    'copy',
    { source: 'dir', destination: 'empty', recursive: true },
    { 'empty/': gone, 'empty/c': 'CCC', 'empty/link': '-> c' },
    { files: 2, directories: 1, bytes: 3, copied: true },
  ],
  ['move', { source: 'a', destination: 'p/n', create_dirs: true }, { a: gone, 'p/n': 'A' }, { moved: true }],
  ['move', { source: 'a', destination: 'b', overwrite: true }, { a: gone, b: 'A' }, { moved: true }],
  ['move', { source: 'empty', destination: 'n' }, { 'empty/': gone, 'n/': '' }, { moved: true }],
])('file.%s %j', async (operation, inputs, changes, fields) => {
  const place = setUp();
  const paths = Object.entries(inputs)
    .filter(([key]) => ['path', 'source', 'destination'].includes(key))
    .map(([key, path]) => [key, join(place.cwd, path)]);
  const expected = { operation, ...Object.fromEntries(paths), ...fields };

  const unflagged = Object.entries(expected).map(([key, value]) => [key, value === true ? false : value]);
  const rehearsed = await reported(`file.${operation}`, { ...inputs, dry_run: true }, place);
  expect(rehearsed).toEqual({ ...Object.fromEntries(unflagged), dryRun: true });
  expect(treeOf(place.cwd)).toEqual(start);

  expect(await reported(`file.${operation}`, inputs, place)).toEqual(expected);
  expect(treeOf(place.cwd)).toEqual({ ...start, ...changes });
});

test.each([
  ['write', { path: 'a', content: 'x' }, 'file exists'],
  ['write', { path: 'a', content: 'x', atomic: false }, 'file exists'],
  ['write', { path: 'dir', content: 'x', overwrite: true }, 'not a regular file'],
  ['write', { path: 'p/n', content: 'x' }, /no such file or directory.*p\/n/],
  ['write', { path: 'n\0', content: 'x' }, 'null bytes'],
  ['mkdir', { path: 'a' }, 'exists'],
  ['delete', { path: 'n' }, 'no such file or directory'],
  ['delete', { path: 'empty' }, 'recursive is required to delete a directory'],
  ['delete', { path: '', recursive: true }, 'must be a non-empty string'],
  ...['.', './', 'dir/..', '~/'].map((path) => ['delete', { path, recursive: true }, 'refusing to delete'] as const),
  ['copy', { source: 'a', destination: './a', overwrite: true }, 'source and destination must differ'],
  ['copy', { source: 'dir/c', destination: 'to-dir/c', overwrite: true }, 'source and destination must differ'],
  ['copy', { source: 'to-a', destination: 'a', overwrite: true }, 'source and destination must differ'],
  ['copy', { source: 'dir', destination: 'n' }, 'recursive is required to copy a directory'],
  ['copy', { source: 'dir', destination: 'dir/n', recursive: true }, 'destination must not be inside source'],
  ['copy', { source: 'dir', destination: 'to-dir/n', recursive: true }, 'destination must not be inside source'],
  ['copy', { source: 'a', destination: 'b' }, 'file exists'],
  ['copy', { source: 'a', destination: 'dir', overwrite: true }, 'only one of the two is a directory'],
  ['copy', { source: 'a', destination: 'p/n' }, 'no such file or directory'],
  ['move', { source: 'a', destination: 'b' }, 'destination exists'],
  ['move', { source: 'a', destination: 'a', overwrite: true }, 'source and destination must differ'],
  ['move', { source: 'to-a', destination: 'a', overwrite: true }, 'source and destination must differ'],
  ['move', { source: 'empty', destination: 'dir', overwrite: true }, 'destination exists'],
  ['move', { source: './', destination: '../n' }, 'refusing to move'],
])('file.%s %j fails and changes nothing', async (operation, inputs, fragment) => {
  const place = setUp();
  expect(await failureOf(reported(`file.${operation}`, inputs, place))).toMatch(fragment);
  expect(treeOf(place.cwd)).toEqual(start);
});

test.each(['/', '//', '/a/..'])('%s is never a path to remove', (path) => {
  expect(() => removablePath('delete', path, testAttempt())).toThrow('refusing to delete filesystem root');
});

test("~ is the step's home", async () => {
  const place = setUp();
  expect((await reported('file.delete', { path: '~/c' }, place)).path).toBe(join(place.cwd, 'dir/c'));
});

test('modes are the defaults, those asked for, or those of the source', async () => {
  const place = setUp();
  chmodSync(join(place.cwd, 'dir'), 0o751);
  chmodSync(join(place.cwd, 'dir/c'), 0o764);
  await reported('file.write', { path: 'private', content: '' }, place);
  await reported('file.write', { path: 'shared', content: '', mode: '0666' }, place);
  await reported('file.write', { path: 'direct', content: '', mode: '777', atomic: false }, place);
  await reported('file.mkdir', { path: 'open', mode: '0777' }, place);
  await reported('file.copy', { source: 'dir', destination: 'twin', recursive: true }, place);
  const modes = ['private', 'shared', 'direct', 'open', 'twin', 'twin/c'].map((path) => modeOf(place.cwd, path));
  expect(modes).toEqual(['600', '666', '777', '777', '751', '764']);
});

test.each([
  [{ 'from/a': '1', 'from/z': '2', 'to/z': 'mine' }, {}, 'file exists'],
  [{ 'from/a': '1', 'from/z': '-> .' }, { follow_symlinks: true }, 'loop'],
])('a fault deep in a directory stops a copy before its first change', async (tree, extra, fragment) => {
  const cwd = plant(temporaryDirectory(), tree);
  const inputs = { source: 'from', destination: 'to', recursive: true, ...extra };
  expect(await failureOf(reported('file.copy', inputs, { cwd }))).toContain(fragment);
  expect(treeOf(cwd)).toEqual(tree);
});

test('a directory crosses filesystems only with recursive', async () => {
  const place = setUp();
  const move = (recursive: boolean) => {
    vi.mocked(rename).mockRejectedValueOnce(Object.assign(new Error('cross-device link'), { code: 'EXDEV' }));
    return reported('file.move', { source: 'dir', destination: 'n', recursive }, place);
  };
  expect(await failureOf(move(false))).toContain('recursive is required');
  expect(treeOf(place.cwd)).toEqual(start);
  await move(true);
  expect(treeOf(place.cwd)).toEqual({ ...start, 'dir/c': gone, 'dir/link': gone, 'n/c': 'CCC', 'n/link': '-> c' });
});
