import { expect, test } from 'vitest';
import { routeOf, servesRoute, suits } from './placement.ts';

const worker = { filesystem: 'a', labels: { os: 'mac', repo: 'app' } };
const desk = { filesystem: 'a' };

test.each([
  [worker, { selector: { os: 'mac' } }, true],
  [worker, { selector: {} }, true],
  [worker, { selector: { os: 'Mac' } }, false],
  [worker, { selector: { os: 'mac', constructor: 'x' } }, false],
  [worker, { selector: {}, filesystem: 'b' }, false],
  [worker, { filesystem: 'a' }, false],
  [desk, { selector: {} }, false],
  [desk, { filesystem: 'a' }, true],
  [desk, { filesystem: 'b' }, false],
  [desk, undefined, true],
])('%j may take a run placed at %j: %s', (site, placement, expected) => {
  expect(suits(site, placement)).toBe(expected);
});

test("a child with no selector goes with its parent's worker, unless its files are elsewhere", () => {
  expect([suits(worker, undefined, true), suits(worker, { filesystem: 'b' }, true)]).toEqual([true, false]);
});

test('a route does not depend on the order of labels, and is served by workers alone', () => {
  const route = routeOf({ selector: { repo: 'app', os: 'mac' } });
  expect(route).toBe(routeOf({ selector: worker.labels }));
  expect([servesRoute(worker, route), servesRoute(desk, routeOf({}))]).toEqual([true, false]);
});
