import { rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { carryComments, readChange, readHunks } from './read-change.ts';
import { readContent } from './read-content.ts';
import { task } from './task.fixture.ts';

const numbered = (count, name = 'line') => Array.from({ length: count }, (_, at) => `${name} ${at + 1}\n`).join('');

test('the change from the start holds what the agent committed, even after the history is rewritten', async () => {
  const { round, files, sh } = await task({ a: 'one\n', b: 'one\n' });
  await round('echo two > a; git commit -qam work; echo new > c');
  await round('echo two > b; git checkout -q --orphan fresh; git commit -qam again; git branch -qD main');
  sh('cd app; git reflog expire --expire=now --all; git gc -q --prune=now');

  expect(Object.keys(await files(0, 1))).toEqual(['a', 'c']);
  expect(Object.keys(await files(0, 2))).toEqual(['a', 'b', 'c']);
  expect(await files(1, 2)).toEqual({
    b: expect.objectContaining({
      added: 1,
      removed: 1,
      hunks: [{ oldStart: 1, newStart: 1, heading: '', lines: ['-one', '+two'] }],
    }),
  });
  expect((await files(0, 2)).a.hash).toBe((await files(0, 1)).a.hash);
});

test('every kind of change to a file is told, whatever its name', async () => {
  const odd = ':(glob)* "é"\n.txt';
  const { round, files, write } = await task({
    old: numbered(20),
    gone: 'x\n',
    tool: 'x\ny\n',
    link: 'text\n',
    [odd]: 'a\n',
  });
  write(`app/${odd}`, 'diff --git a/x b/x\n@@ -1 +1 @@\nindex 1..2');
  write('app/logo.png', new Uint8Array([137, 80, 0, 1]));
  write('app/huge.txt', 'x'.repeat(9 * 1024 * 1024));
  await round('mv old new; echo more >> new; rm gone link; ln -s tool link; chmod +x tool');

  expect(await files(0, 1)).toMatchObject({
    new: { change: 'renamed', previousPath: 'old', added: 1, hunks: [{ newStart: 18 }] },
    gone: { change: 'deleted', hunks: [{ lines: ['-x'] }] },
    tool: { remark: 'Was a plain file, is now executable.', hunks: [] },
    link: { remark: 'Was a plain file, is now a symbolic link.', hunks: [{ lines: ['-text'] }, { newStart: 1 }] },
    'logo.png': { format: 'image', size: 4, hunks: [] },
    'huge.txt': { remark: expect.stringContaining('Too large'), hunks: [] },
    [odd]: {
      hunks: [{ lines: ['-a', '+diff --git a/x b/x', '+@@ -1 +1 @@', '+index 1..2', '\\ No newline at end of file'] }],
    },
  });
});

test('a lock file comes without its lines, which can be asked for', async () => {
  const { round, files, subject } = await task({ 'yarn.lock': 'a\n' });
  await round('echo b > yarn.lock');
  const lock = (await files(0, 1))['yarn.lock'];
  expect([lock.role, lock.hunks, lock.added]).toEqual(['lock', undefined, 1]);
  expect(await readHunks(subject, { from: 0, to: 1 }, lock)).toMatchObject([{ lines: ['-a', '+b'] }]);
});

test('earlier comments follow their lines through edits and renames, and bring in a file that was left alone', async () => {
  const { round, files, subject } = await task({ a: numbered(30), b: numbered(30, 'row') });
  const comments = [
    { path: 'a', line: 20, quote: ['line 20'], text: 'moves' },
    { path: 'a', line: 25, quote: ['line 25'], text: 'is rewritten' },
    { path: 'b', line: 7, quote: ['row 7'], text: 'is ignored' },
    { path: 'a', line: 31, quote: ['line 30'], text: 'was typed with the wrong number' },
    { path: 'b', line: 30, quote: ['row 30'], removed: true, text: 'stays removed' },
    { path: '../../outside', line: 1, quote: ['x'], text: 'names no file' },
  ];
  await round("sed '$d' b > t; mv t b", ...comments);
  await round("{ echo top; echo top; sed 's/line 25/line 25 fixed/' a; } > c; rm a");

  const placed = ({ comments }) => comments.map(({ comment, place }) => [comment.text, place.line, place.isChanged]);
  const { b, c, ...others } = await files(1, 2);
  expect(others).toEqual({});
  expect(placed(c)).toEqual([
    ['moves', 22, false],
    ['is rewritten', 27, true],
    ['was typed with the wrong number', 32, false],
  ]);
  expect([b.change, ...placed(b)]).toEqual(['unchanged', ['is ignored', 7, false], ['stays removed', 29, false]]);
  expect(await carryComments(subject, { from: 1, to: 2 }, [comments[0], comments[5]])).toMatchObject([
    { file: { path: 'c' }, place: { line: 22 } },
    null,
  ]);
});

test('listed files are compared with their earlier copies, and a patch is never compared with a patch', async () => {
  const paths = ['plan.md', 'change.diff', 'test.log', 'absent.txt', 'broken.patch'];
  const { round, files, write } = await task({ a: numbered(9), b: 'one\n' }, { paths, hasCode: false });
  const save = 'git diff > ../artifacts/change.diff';
  write('artifacts/plan.md', '\uFEFF# Plan\r\nFirst\r\n');
  write('artifacts/test.log', 'ok\n');
  write('artifacts/broken.patch', '--- a\n+++ b\n@@ -1,5 +1,5 @@\nnonsense\n');
  await round(
    `echo last >> a; echo two > b; ${save}`,
    { path: 'a', line: 10, quote: ['last'], text: 'on the patch' },
    { path: 'plan.md', line: 2, quote: ['First'], text: 'on the plan' },
  );
  write('artifacts/plan.md', '\uFEFF# Plan\r\nBefore\r\nFirst\r\n');
  await round(`{ echo top; cat a; } > t; mv t a; ${save}`);

  expect(await files(1, 2)).toMatchObject({
    'plan.md': { format: 'markdown', change: 'modified', added: 1, removed: 0, comments: [{ place: { line: 3 } }] },
    a: { origin: 'patch', change: 'modified', added: 2, comments: [{ place: { line: 11, isChanged: false } }] },
    b: { origin: 'patch', change: 'unchanged', added: 1 },
    'test.log': { format: 'log', change: 'unchanged' },
    'absent.txt': { change: 'missing' },
    'broken.patch': { origin: 'artifact', format: 'text' },
  });
});

test('only what a round recorded can be read', async () => {
  const { round, subject, write, at } = await task({ a: 'one\n' }, { paths: ['test.log'] });
  write('artifacts/test.log', 'first\nlast\n');
  write('artifacts/unlisted', 'private');
  await round('echo two > a; ln -s ../artifacts/unlisted link');
  write('artifacts/test.log', 'overwritten');
  const read = async (round, origin, path, { source = at('app'), tail } = {}) =>
    text((await readContent(subject, round, { origin, source, path }, tail)).bytes);

  expect([await read(0, 'tree', 'a'), await read(1, 'tree', 'a')]).toEqual(['one\n', 'two\n']);
  expect(await read(1, 'artifact', 'test.log', { tail: 5 })).toBe('last\n');
  expect(await read(1, 'tree', 'link')).toBe('../artifacts/unlisted');
  for (const path of ['unlisted', '../artifacts/unlisted', at('artifacts/unlisted'), '', '*', '--help']) {
    for (const origin of ['tree', 'artifact']) await expect(read(1, origin, path)).rejects.toThrow('has no copy');
  }
  await expect(read(1, 'tree', 'a', { source: at('artifacts') })).rejects.toThrow('has no copy');
  await expect(read(2, 'tree', 'a')).rejects.toThrow('has no round 2');
});

test('a checkout whose trees are lost is reported, and the rest is still shown', async () => {
  const { round, subject, write, at } = await task({ a: 'one\n' }, { paths: ['plan.md'] });
  write('artifacts/plan.md', 'Plan\n');
  await round('echo two > a');
  rmSync(at('data/evidence/trees'), { recursive: true });
  const { files, problems } = await readChange(subject, { from: 0, to: 1 });
  expect([files.map(({ path }) => path), problems]).toEqual([['plan.md'], [expect.stringContaining('could not read')]]);
});

test('a copy that has been swapped for a link is not followed', async () => {
  const { round, subject, sh, dir } = await task({ a: 'one\n' }, { paths: ['notes.txt'], hasCode: false });
  await round('echo notes > ../artifacts/notes.txt');
  const ref = { origin: 'artifact', source: '', path: 'notes.txt' };
  expect(await text((await readContent(subject, 1, ref)).bytes)).toBe('notes\n');

  sh(`for copy in "${dir}"/files/*; do ln -sf "$PWD/app/a" "$copy"; done`);
  await expect(readContent(subject, 1, ref)).rejects.toThrow('the copy of notes.txt not found');
  expect((await readChange(subject, { from: 0, to: 1 })).problems).toEqual([expect.stringContaining('notes.txt')]);
});
