import { expect, test } from 'vitest';
import { readRange } from '../../../src/services/logs/read-range.ts';
import { CHUNK_BYTES, endOf, openAt, startOf, withEarlier, withLater } from './log-window.ts';

const reader = (bytesNow) => async (query) => {
  const bytes = bytesNow();
  const file = { size: bytes.length, read: async (from, to) => bytes.subarray(from, to) };
  return { ...(await readRange(file, query, true)), live: true };
};
const textOf = (window) => window.chunks.map((chunk) => chunk.content).join('');
const TEXT = Array.from({ length: 3000 }, (_, line) => `${line} ${'é€'.repeat(line === 1500 ? 20_000 : 9)}\n`).join('');
const BYTES = Buffer.from(TEXT);

test('reading both ways from anywhere gives the log exactly', async () => {
  const read = reader(() => BYTES);
  for (const at of [0, 7, 100_001, BYTES.length - 1, 'end']) {
    let window = await openAt(read, at);
    while (startOf(window) > 0) window = await withEarlier(read, window);
    while (endOf(window) < window.size) window = await withLater(read, window);
    expect(textOf(window) === TEXT, `from ${at}`).toBe(true);
  }
});

test('a log that arrives in scraps is kept in few chunks', async () => {
  let written = 0;
  const read = reader(() => BYTES.subarray(0, written));
  let window = await openAt(read, 'end');
  while (written < BYTES.length) {
    written += 101;
    window = await withLater(read, window);
  }
  expect(textOf(window) === TEXT).toBe(true);
  expect(window.chunks.length).toBeLessThan((2 * BYTES.length) / CHUNK_BYTES + 2);
});
