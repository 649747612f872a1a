import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, temporaryDirectory } from '../attempt.fixture.ts';
import { maskHunter2, plant, printed, reported, treeOf } from '../running.fixture.ts';

const start = { 'outside/secret': 's', 'run/a/one.md': '1', 'run/out': '-> ../outside', 'run/peek': '-> out/secret' };

function setUp() {
  const root = plant(temporaryDirectory(), start);
  const run = { name: 'flow', id: '1', rootName: 'flow', attemptStartedAt: 0, artifactsDir: join(root, 'run') };
  return { root, place: { run, mask: maskHunter2 } };
}

test('an artifact is written masked, with its parents, and replaced only on request', async () => {
  const { root, place } = setUp();
  const write = (extra) => reported('artifact.write', { path: './b//c.md', content: 'is hunter2', ...extra }, place);
  expect(await write({})).toEqual({ operation: 'write', path: 'b/c.md', bytes: 10, created: true });
  expect(treeOf(root)).toEqual({ ...start, 'run/b/c.md': 'is *******' });
  expect(await failureOf(write({}))).toContain('file exists');
  expect(await failureOf(write({ overwrite: true, atomic: 'false' }))).toContain('overwrite requires atomic writes');
  expect(await write({ overwrite: true, content: 'new' })).toMatchObject({ created: false });
  expect(await printed('artifact.read', { path: 'b/c.md' }, place)).toBe('new');
  const read = await reported('artifact.read', { path: 'b/c.md', format: 'json' }, place);
  expect(read).toMatchObject({ path: 'b/c.md', exists: true, content: 'new', bytes: 3, mode: '-rw-------' });
});

test.each([
  [{ recursive: true }, '.', ['a/one.md', 'out', 'peek']],
  [{ path: 'a/', pattern: 'a/*.md' }, 'a', ['a/one.md']],
  [{ path: 'a', pattern: '*.md' }, 'a', undefined],
])('artifact.list %j is relative to the root', async (inputs, path, entries) => {
  const result = await reported('artifact.list', inputs, setUp().place);
  expect([result.path, result.entries?.map((entry) => entry.path)]).toEqual([path, entries]);
});

test.each([
  ['<root>/outside/n', 'artifact path must be relative'],
  ['~/n', 'artifact path must be relative'],
  ['C:\\n', 'artifact path must be relative'],
  ['../outside/n', 'artifact path must not contain ..'],
  ['a\\..\\n', 'artifact path must not contain ..'],
  ['out/new/n', 'escapes artifact directory'],
  ['peek', 'escapes artifact directory'],
])('%s is refused by all three', async (given, fragment) => {
  const { root, place } = setUp();
  const inputs = { path: given.replace('<root>', root), content: 'x', overwrite: true };
  for (const name of ['artifact.write', 'artifact.read', 'artifact.list']) {
    expect(await failureOf(printed(name, inputs, place))).toContain(fragment);
  }
  expect(treeOf(root)).toEqual(start);
});

test('the root is no file, and a run may have no artifact directory', async () => {
  const write = printed('artifact.write', { path: './', content: '' }, setUp().place);
  expect(await failureOf(write)).toContain('must name a file');
  expect(await failureOf(printed('artifact.list', {}))).toContain('no artifact directory');
});
