import { expect, test } from 'vitest';
import { chooseFilesystem, locationsForChild, mayOverlap } from './file-locations.ts';

const pool = { pool: 'x' };
const trace = (filesystem, more = {}) => ({ lane: filesystem, filesystem, dirs: ['/repo'], labels: [pool], ...more });
const place = (traces, spec, selector = pool) =>
  chooseFilesystem(traces, { lane: 'new', dirs: ['/repo'], ...spec }, selector).filesystem;

test.each([
  ['/repo', '/repo/web', true],
  ['/repo', '/repo2', false],
  ['/repos/${ITEM}', '/repos/app', true],
  ['/repos/${ITEM}', '/other', false],
  ['$HOME/repo', '/repo', true],
])('%s and %s may be one checkout: %s', (a, b, expected) => {
  expect([mayOverlap([a], [b]), mayOverlap([b], [a])]).toEqual([expected, expected]);
});

test('a child that shares no directory with an earlier one, or may not go where that went, is free', () => {
  expect(place([trace('a')], { dirs: [] })).toBeUndefined();
  expect(place([trace('a')], { dirs: ['/other'] })).toBeUndefined();
  expect(place([trace('a')], {}, { pool: 'y' })).toBeUndefined();
  expect(place([trace('a')], { lane: 'a', dirs: [] })).toBe('a');
});

test('the directory counts first, then the lane, the item, an agent and the time', () => {
  const traces = [trace('own'), trace('item', { item: 'i' }), trace('agent', { hasAgent: true }), trace('late')];
  expect(place([trace('dir', { dirs: ['/b'] }), ...traces], { lane: 'own', dirs: ['/b'] })).toBe('dir');
  expect(place(traces, { lane: 'own', item: 'i' })).toBe('own');
  expect(place(traces, { item: 'i' })).toBe('item');
  expect(place(traces, {})).toBe('agent');
  expect(place([trace('early'), trace('late')], {})).toBe('late');
});

test('a child that calls others is told of what it may need, and of no other item', () => {
  const traces = [trace('a', { lane: 'mine/below' }), trace('b'), trace('c', { item: 'i' }), trace('d', { item: 'j' })];
  const lanes = locationsForChild(traces, { lane: 'mine', item: 'i', dirs: ['$'] }).map(({ lane }) => lane);
  expect(lanes).toEqual(['below', '../b', '../c']);
});
