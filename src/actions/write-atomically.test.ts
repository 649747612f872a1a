import { link } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { failureOf, temporaryDirectory } from './attempt.fixture.ts';
import { plant, treeOf } from './running.fixture.ts';
import { writeAtomically } from './write-atomically.ts';

vi.mock('node:fs/promises', { spy: true });

test('content that fails midway leaves the old file and no draft', async () => {
  const root = plant(temporaryDirectory(), { a: 'old' });
  async function* content() {
    yield 'half';
    throw new Error('cut off');
  }
  await expect(writeAtomically(join(root, 'a'), content())).rejects.toThrow('cut off');
  expect(treeOf(root)).toEqual({ a: 'old' });
});

test('a stream has no draft for a killed process to leave behind', async () => {
  const root = plant(temporaryDirectory(), { a: 'old' });
  async function* content() {
    yield 'half';
    yield JSON.stringify(treeOf(root));
  }
  await writeAtomically(join(root, 'a'), content());
  expect(treeOf(root)).toEqual({ a: 'half{"a":"old"}' });
});

test('one of several exclusive writers wins', async () => {
  const root = temporaryDirectory();
  const results = await Promise.allSettled(
    ['0', '1', '2', '3'].map((text) => writeAtomically(join(root, 'a'), text, { exclusive: true })),
  );
  const winners = results.flatMap((result, index) => (result.status === 'fulfilled' ? [{ a: String(index) }] : []));
  expect(winners).toEqual([treeOf(root)]);
});

test('an exclusive write works where there are no hard links', async () => {
  const root = temporaryDirectory();
  const refusal = Object.assign(new Error('no links'), { code: 'EPERM' });
  vi.mocked(link).mockRejectedValueOnce(refusal).mockRejectedValueOnce(refusal);
  await writeAtomically(join(root, 'a'), 'first', { exclusive: true });
  expect(await failureOf(writeAtomically(join(root, 'a'), 'second', { exclusive: true }))).toContain('file exists');
  expect(treeOf(root)).toEqual({ a: 'first' });
});

test('the null device is written to, not replaced', async () => {
  const root = plant(temporaryDirectory(), { sink: '-> /dev/null' });
  await writeAtomically(join(root, 'sink'), 'text');
  expect(treeOf(root)).toEqual({ sink: '-> /dev/null' });
});
