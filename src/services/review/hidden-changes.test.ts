import { expect, test } from 'vitest';
import { readDiffPage } from './diff-text.ts';
import { task } from './task.fixture.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const linesOf = ({ hunks }) => hunks.flatMap(({ lines }) => lines);

test('a renamed binary says whether its bytes changed, in a checkout, in both forms of patch and as text', async () => {
  const bytes = (first) => Buffer.from(Array.from({ length: 4000 }, (_, at) => (at === 0 ? first : (at * 7) % 251)));
  const paths = ['plain.diff', 'binary.diff'];
  const { round, write, subject } = await task({ 'a.bin': bytes(1), 'same.bin': Buffer.alloc(9) }, { paths });
  write('app/b.bin', bytes(2));
  await round(
    'rm a.bin; mv same.bin moved.bin; git add -A; git diff HEAD > ../artifacts/plain.diff; git diff --binary HEAD > ../artifacts/binary.diff',
  );

  const { files, text } = await readDiffPage(subject, { from: 0, to: 1, start: { file: 0, offset: 0 }, limit: 9999 });
  const each = [
    ['b.bin', 'renamed', true],
    ['moved.bin', 'renamed', undefined],
  ];
  expect(files.map(({ path, change, isEdited }) => [path, change, isEdited])).toEqual([...each, ...each, ...each]);
  expect(text).toContain('diff a/a.bin b/b.bin\n# Not compared (binary, renamed and modified).');
});

test('a CR, a BOM and a byte that is not UTF-8 stay in the lines of a checkout, a patch and a listed file', async () => {
  const before = latin1('one\ncaf\xe9 \xc3\xa9\n');
  const after = latin1('\xef\xbb\xbfone\ncaf\xe8 \xc3\xa9\nthree\r\n');
  const { round, write, subject } = await task({ a: before }, { paths: ['change.diff', 'a.txt'] });
  await round('cp a ../artifacts/a.txt; : > ../artifacts/change.diff');
  write('app/a', after);
  await round('cp a ../artifacts/a.txt; git diff > ../artifacts/change.diff');

  const { files } = await readDiffPage(subject, { from: 1, to: 2, start: { file: 0, offset: 0 }, limit: 9999 });
  const lines = ['-one', '-caf\ufffd<E9> é', '+\ufeffone', '+caf\ufffd<E8> é', '+three\r'];
  expect(files.map((file) => [file.origin, linesOf(file)])).toEqual([
    ['tree', lines],
    ['patch', lines],
    ['artifact', lines],
  ]);
});

test.each(['\r\n', '\r'])('a patch that was saved with a BOM and %j reads as the clean one', async (end) => {
  const { round, write, files } = await task({ a: '' }, { paths: ['change.diff'], hasCode: false });
  write('artifacts/change.diff', ['\ufeff--- a/a', '+++ b/a', '@@ -1 +1 @@', '-one', '+two', ''].join(end));
  await round('true');
  expect(linesOf((await files(0, 1)).a)).toEqual(['-one', '+two']);
});

test('a comment on a deleted file says whether the file is back', async () => {
  const { round, files } = await task({ ignored: 'one\n', heeded: 'two\n' });
  await round(
    'rm ignored heeded',
    { path: 'ignored', line: 1, quote: ['one'], removed: true, text: 'Keep it.' },
    { path: 'heeded', line: 1, quote: ['two'], removed: true, text: 'Keep it.' },
  );
  await round('git checkout -q heeded');
  for (const from of [0, 1]) {
    expect(await files(from, 2)).toMatchObject({
      ignored: { comments: [{ place: { isChanged: false } }] },
      heeded: { comments: [{ place: { isChanged: true } }] },
    });
  }
});

test("a file's name cannot pass for git's count of lines", async () => {
  const { round, write, files } = await task({ a: 'one\n', old: 'moved\n' });
  write('app/-\t-\t', 'x\n');
  await round('mv old new; echo two >> a; echo three >> a');
  const counts = Object.entries(await files(0, 1)).map(([path, { added, format }]) => [path, added, format]);
  expect(counts).toEqual([
    ['-\t-\t', 1, 'text'],
    ['a', 2, 'text'],
    ['new', 0, 'text'],
  ]);
});
