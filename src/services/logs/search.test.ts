import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shownText } from '../../values/terminal-text.ts';
import { searchLog } from './search.ts';

function search(log, text, { from = 0, limit = 100 } = {}) {
  const buffer = Buffer.from(log);
  const bytes = { size: buffer.length, read: async (start, end) => buffer.subarray(start, end) };
  return searchLog(bytes, { text, caseSensitive: false, from, limit });
}

const offsets = ({ matches }) => matches.map(({ offset }) => offset);

test('a search sees what the screen shows', async () => {
  const log = 'ok\n\x1b[31mFAIL\x1b[0m src/x.ts\r\nloading\rdone\r\x1b[0m\n\x1b]0;title\x07end';
  expect((await search(log, 'FAIL src/x')).matches).toEqual([{ offset: 3, text: 'FAIL src/x.ts' }]);
  expect((await search(log, 'done')).matches).toEqual([{ offset: 27, text: 'done' }]);
  for (const hidden of ['31m', 'loading', 'title']) expect(offsets(await search(log, hidden))).toEqual([]);
});

test('each match far into a long line has its own offset, on any page', async () => {
  const piece = `${'\x1b[1mé\x1b[0m'.repeat(9000)}nee\x1b[1mdle`;
  const log = `first\n${piece.repeat(5)}\n`;
  const expected = [1, 2, 3, 4, 5].map((count) => 6 + count * Buffer.byteLength(piece) - 10);
  expect(offsets(await search(log, 'needle'))).toEqual(expected);
  const { next } = await search(log, 'needle', { limit: 2 });
  expect(offsets(await search(log, 'needle', { from: next }))).toEqual(expected.slice(2));
});

test('a log that is searched as it grows gives the lines that show the text', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom('a', 'b', 'ab', '\n', '\r', '\x1b[31m', '\x1b[2K'), { maxLength: 40 }),
      async (parts) => {
        let [log, from, found] = ['', 0, []];
        for (const part of parts) {
          log += part;
          const page = await search(log, 'ab', { from });
          found = [...found.filter(({ offset }) => offset < from), ...page.matches];
          from = page.end;
        }
        const lines = shownText(log).split('\n');
        expect(found.map(({ text }) => text)).toEqual(lines.filter((line) => line.includes('ab')));
      },
    ),
    { seed: 7, numRuns: 200 },
  ));
