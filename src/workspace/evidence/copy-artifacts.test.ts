import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evidenceFilePath } from '../storage/file-copies.ts';
import { sandbox } from './evidence.fixture.ts';

test('each round keeps the content that it had, privately and once', async () => {
  const { dir, write, record } = sandbox();
  write('artifacts/plan.md', 'first');
  const [first] = (await record({ paths: ['plan.md'] })).files;
  write('artifacts/plan.md', 'second');
  const [second] = (await record({ paths: ['plan.md'] })).files;
  await record({ paths: ['plan.md'] });
  expect(readFileSync(evidenceFilePath(dir, first.blob), 'utf8')).toBe('first');
  expect(readFileSync(evidenceFilePath(dir, second.blob), 'utf8')).toBe('second');
  expect(readdirSync(`${dir}/files`)).toHaveLength(2);
  expect(statSync(dir).mode & 0o777).toBe(0o700);
});

test.each([0, 1, 3 * 1024 * 1024 + 7])('a file of %i bytes is copied exactly', async (size) => {
  const { dir, write, record } = sandbox();
  const content = Buffer.alloc(size, Buffer.from([0, 255, 13, 10, 7]));
  write('artifacts/data', content);
  const blob = createHash('sha256').update(content).digest('hex');
  expect(await record({ paths: ['data'] })).toEqual({ files: [{ path: 'data', blob, size }], trees: [] });
  expect(readFileSync(evidenceFilePath(dir, blob)).equals(content)).toBe(true);
});

test('a directory lists its files, each once', async () => {
  const { write, record } = sandbox();
  for (const path of ['shots/b.png', 'shots/a/é.png']) write(`artifacts/${path}`, path);
  const { files } = await record({ paths: ['shots', 'shots/b.png'] });
  expect(files.map((file) => file.path)).toEqual(['shots/a/é.png', 'shots/b.png']);
});

test('a missing file is listed without a copy, and is no problem', async () => {
  const { record } = sandbox();
  const missing = { files: [{ path: 'a' }], trees: [] };
  expect(await record({ paths: ['a'] })).toEqual(missing);
  expect(await record({ paths: ['a'], artifactsDir: undefined })).toEqual(missing);
});

test.each([
  ['ln -s ../private/key x', 'x', 'outside the artifact directory'],
  ['ln -s ../private x', 'x/key', 'outside the artifact directory'],
  ['mkdir d; ln -s ../../private d/x', 'd', 'outside the artifact directory'],
  ['true', '../private/key', 'outside the artifact directory'],
  ['mkdir ../artifacts2; echo a > ../artifacts2/f; ln -s ../artifacts2/f x', 'x', 'outside the artifact directory'],
  ['mkfifo x', 'x', 'not a regular file'],
  ['mkdir d; ln -s .. d/up', 'd', 'link to a directory'],
  ['ln -s x x', 'x', 'ELOOP'],
])('after `%s`, %s is not copied', async (setup, path, problem) => {
  const { write, sh, record } = sandbox();
  write('private/key', 'secret');
  sh(`mkdir artifacts; cd artifacts; ${setup}`);
  const { files, problems } = await record({ paths: [path] });
  expect(files).toEqual([{ path: expect.any(String), problem: expect.stringContaining(problem) }]);
  expect(problems).toEqual([expect.stringContaining(problem)]);
});

test('a link that stays inside is followed', async () => {
  const { sh, record } = sandbox();
  sh('mkdir artifacts; cd artifacts; echo a > real; ln -s real latest');
  expect((await record({ paths: ['latest'] })).files).toMatchObject([{ path: 'latest', size: 2 }]);
});

test('an unusable evidence directory or a stop is noted, not thrown', async () => {
  const { at, write, record } = sandbox();
  write('artifacts/a', 'a');
  expect((await record({ paths: ['a'], dir: at('artifacts/a/b') })).problems).toHaveLength(1);
  expect((await record({ paths: ['a'], signal: AbortSignal.abort() })).problems).toHaveLength(1);
});

test('only a hash names a copy', () => {
  expect(() => evidenceFilePath('/e', '../../key')).toThrow('not the hash');
});
