import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './read-lines.ts';
import { readRange } from './read-range.ts';
import { searchLog } from './search.ts';

const seeded = { seed: 7, numRuns: 200 };
const logs = fc
  .array(fc.constantFrom('a', 'B', 'é', '漢', '🙂', '\n', '\n', '.*', 'long'.repeat(10)), { maxLength: 80 })
  .map((parts) => parts.join(''));

function bytesOf(text) {
  const buffer = Buffer.from(text);
  return { size: buffer.length, read: async (from, to) => buffer.subarray(from, to) };
}

const linesOf = (text) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

test('a window is that slice of the lines', () =>
  fc.assert(
    fc.asyncProperty(
      logs,
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 9 }),
      async (text, first, limit) => {
        const lines = linesOf(text);
        const expected = (slice, hasMore) => ({
          content: slice.join('\n'),
          lineCount: slice.length,
          totalLines: lines.length,
          hasMore,
          isEstimate: false,
        });
        const end = first - 1 + limit;
        expect(await readLines(bytesOf(text), { first, limit })).toEqual(
          expected(lines.slice(first - 1, end), end < lines.length),
        );
        expect(await readLines(bytesOf(text), { tail: limit })).toEqual(
          expected(lines.slice(-limit), limit < lines.length),
        );
      },
    ),
    seeded,
  ));

test('ranges join up to the whole log, forwards and backwards', () =>
  fc.assert(
    fc.asyncProperty(logs, fc.integer({ min: 16, max: 60 }), async (text, length) => {
      const bytes = bytesOf(text);
      let [forwards, backwards] = ['', ''];
      for (let from = 0; from < bytes.size; ) {
        const range = await readRange(bytes, { from, length }, false);
        expect(range.end).toBeGreaterThan(from);
        forwards += range.content;
        from = range.end;
      }
      for (let before = bytes.size; before > 0; ) {
        const range = await readRange(bytes, { before, length }, false);
        expect(range.start).toBeLessThan(before);
        backwards = range.content + backwards;
        before = range.start;
      }
      expect([forwards, backwards]).toEqual([text, text]);
    }),
    seeded,
  ));

test('a live log holds back a character that is half written', async () => {
  const half = bytesOf(Buffer.from('ok 🙂').subarray(0, -1));
  expect(await readRange(half, { from: 0, length: 99 }, true)).toMatchObject({ content: 'ok ', end: 3 });
});

test('a jump into a line begins with the next', async () => {
  const range = await readRange(bytesOf('one\ntwo\nthree\n'), { from: 1, align: true, length: 99 }, false);
  expect(range).toMatchObject({ content: 'two\nthree\n', start: 4 });
});

test('a search, page by page, finds each line that holds the text', () =>
  fc.assert(
    fc.asyncProperty(logs, fc.constantFrom('b', 'É', '🙂a', '.*'), async (text, wanted) => {
      const found = [];
      for (let from = 0; from !== undefined; ) {
        const page = await searchLog(bytesOf(text), { text: wanted, caseSensitive: false, from, limit: 2 });
        found.push(...page.matches.map(({ offset }) => Buffer.from(text).subarray(offset).toString().split('\n')[0]));
        from = page.next;
      }
      expect(found).toEqual(linesOf(text).filter((line) => line.toLowerCase().includes(wanted.toLowerCase())));
    }),
    seeded,
  ));

test.for([-12, -6, -3, 0])('a match %i bytes from the edge of a chunk is found once', async (shift) => {
  for (const filler of ['x', 'x\n']) {
    const text = `${''.padEnd(256 * 1024 + shift, filler)}needle${filler.repeat(999)}`;
    const { matches } = await searchLog(bytesOf(text), { text: 'needle', caseSensitive: true, from: 0, limit: 9 });
    expect(matches).toEqual([{ offset: expect.any(Number), text: expect.stringContaining('needle') }]);
  }
});

test('the lines of a huge log are estimated, and one huge line is cut', async () => {
  const many = await readLines(bytesOf('1234567\n'.repeat(2 ** 22)), { tail: 1 });
  expect(many).toMatchObject({ content: '1234567', totalLines: 2 ** 22, isEstimate: true });
  const one = await readLines(bytesOf('x'.repeat(9 * 2 ** 20)), { first: 1, limit: 1 });
  expect([one.content.length, one.hasMore]).toEqual([8 * 2 ** 20, true]);
});
