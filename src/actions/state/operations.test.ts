import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import type { KeySpace, KeyValue, KeyValueStore } from '../../store/key-values.ts';
import { failureOf } from '../attempt.fixture.ts';
import { maskHunter2, reported } from '../running.fixture.ts';

function setUp() {
  const rows = new Map<string, KeyValue>();
  const id = (space: KeySpace, key: string) => `${space.scope}:${space.namespace}:${key}`;
  const keyValues: KeyValueStore = {
    get: async (space, key) => rows.get(id(space, key)),
    async put(space, key, value, expected) {
      if ((rows.get(id(space, key))?.version ?? 0) !== expected) return undefined;
      rows.set(id(space, key), { key, value, version: expected + 1, createdAt: 0, updatedAt: 1000 });
      return rows.get(id(space, key));
    },
    delete: async (space, key) => rows.delete(id(space, key)),
    list: async (space, prefix, limit) =>
      [...rows]
        .flatMap(([name, row]) => (name.startsWith(id(space, prefix)) ? [row] : []))
        .slice(0, limit || undefined),
  };
  const run = { name: 'child', id: '1', rootName: 'root', attemptStartedAt: 0 };
  const state = (operation, inputs) =>
    reported(`state.${operation}`, { key: 'k', ...inputs }, { keyValues, run, mask: maskHunter2 });
  return { rows, state };
}

const hashOf = (text: string) => createHash('sha256').update(text).digest('hex');
const address = { scope: 'dag', namespace: 'child', key: 'k' };

test('a value is set, read and deleted', async () => {
  const { state } = setUp();
  expect(await state('get', {})).toEqual({ operation: 'get', ...address, found: false });
  expect(await state('get', { default: null })).toEqual({ operation: 'get', ...address, found: false, value: null });
  expect(await failureOf(state('get', { required: true }))).toContain('dag state: not found');
  const value = { b: [1], a: 'x' };
  const stored = { ...address, version: 1, hash: hashOf('{"a":"x","b":[1]}') };
  expect(await state('set', { value })).toEqual({ operation: 'set', ...stored, created: true });
  expect(await state('get', { default: 0 })).toEqual({ operation: 'get', ...stored, found: true, value });
  expect(await state('set', { value, expected_version: '1' })).toMatchObject({ version: 2, created: false });
  expect(await state('delete', {})).toEqual({ operation: 'delete', ...address, deleted: true });
  expect(await state('delete', {})).toMatchObject({ deleted: false });
});

test.each([
  [{ scope: 'root_dag' }, 'root'],
  [{ scope: 'global' }, '_'],
  [{ scope: 'custom', namespace: 'team' }, 'team'],
  [{ namespace: 'other' }, 'other'],
])('%j is in the namespace %s', async (inputs, namespace) => {
  const { rows, state } = setUp();
  expect(await state('set', { ...inputs, value: 1 })).toMatchObject({ namespace });
  expect([...rows.keys()]).toEqual([`${inputs.scope ?? 'dag'}:${namespace}:k`]);
});

test.each([
  ['set', { create_only: true }, 'dag state: conflict'],
  ['set', { expected_version: 0 }, 'dag state: conflict'],
  ['set', { key: 'absent', expected_version: 1 }, 'dag state: conflict'],
  ['diff', { expected_version: 2 }, 'dag state: conflict'],
  ['set', { expected_version: '' }, 'must be an integer'],
  ['set', { scope: 'custom', namespace: '' }, 'namespace is required for custom scope'],
  ['set', { key: 'for/hunter2' }, 'cannot hold a secret'],
])('state.%s %j fails and stores nothing', async (operation, inputs, fragment) => {
  const { rows, state } = setUp();
  await state('set', { value: 1 });
  expect(await failureOf(state(operation, { value: 2, ...inputs }))).toContain(fragment);
  expect([...rows.values()]).toMatchObject([{ value: '1', version: 1 }]);
});

test('a value may be 1 MiB and no more', async () => {
  const { state } = setUp();
  expect(await state('set', { value: 'x'.repeat(2 ** 20 - 2) })).toMatchObject({ version: 1 });
  expect(await failureOf(state('set', { value: 'x'.repeat(2 ** 20 - 1) }))).toContain('too large');
});

test('state.diff stores only a change', async () => {
  const { state } = setUp();
  const first = { operation: 'diff', ...address, version: 1, hash: hashOf('1'), current: 1 };
  expect(await state('diff', { value: 1 })).toEqual({ ...first, changed: true, foundPrevious: false });
  const again = { ...first, foundPrevious: true, previous: 1, previousVersion: 1 };
  expect(await state('diff', { value: 1 })).toEqual({ ...again, changed: false });
  expect(await state('diff', { value: 2, update: false })).toEqual({ ...again, changed: true, current: 2 });
  expect(await state('diff', { value: 2 })).toEqual({
    ...again,
    changed: true,
    current: 2,
    version: 2,
    hash: hashOf('2'),
  });
});

test('rival writers each get a version, and only one sees a change', async () => {
  const { state } = setUp();
  await state('get', {});
  const sets = await Promise.all([1, 2, 3].map((value) => state('set', { value })));
  expect(sets.map((result) => result.version).sort()).toEqual([1, 2, 3]);
  const diffs = await Promise.all([9, 9, 9].map((value) => state('diff', { value })));
  expect(diffs.filter((result) => result.changed)).toHaveLength(1);
});

test('secrets are masked before a value is stored, and any key is just a key', async () => {
  const { rows, state } = setUp();
  await state('set', { value: JSON.parse('{"hunter2":["a hunter2"],"__proto__":1}') });
  expect(rows.get('dag:child:k')?.value).toBe('{"*******":["a *******"],"__proto__":1}');
});

test('state.list', async () => {
  const { state } = setUp();
  for (const key of ['a/1', 'a/2', 'b']) await state('set', { key, value: true });
  const times = { createdAt: '1970-01-01T00:00:00.000Z', updatedAt: '1970-01-01T00:00:01.000Z' };
  const entries = [{ ...address, key: 'a/1', version: 1, hash: hashOf('true'), ...times }];
  const head = { operation: 'list', scope: 'dag', namespace: 'child' };
  expect(await state('list', { prefix: 'a/', limit: 1 })).toEqual({ ...head, prefix: 'a/', entries });
  expect((await state('list', { include_values: true })).entries.map((entry) => entry.value)).toEqual([
    true,
    true,
    true,
  ]);
});
