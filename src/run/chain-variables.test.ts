import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChainVariables } from './chain-variables.ts';

test('every point of a forking chain keeps what a copy would have had, the earlier value winning', () => {
  const entry = fc.tuple(fc.constantFrom('A', 'B', 'C', 'D', 'E', 'F'), fc.string({ maxLength: 2 }));
  const property = fc.property(fc.array(fc.tuple(fc.nat(), entry), { maxLength: 20 }), (steps) => {
    const points = [{ shared: ChainVariables.of([]), copy: new Map() }];
    for (const [pick, published] of steps) {
      const { shared, copy } = points[pick % points.length];
      points.push({ shared: shared.extended([published]), copy: new Map([published, ...copy]) });
    }
    for (const { shared, copy } of points) {
      expect(new Map(shared)).toEqual(copy);
      for (const name of 'ABCDEF') expect(shared.get(name)).toBe(copy.get(name));
    }
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

test('a chain that does not fork keeps one table, however long it is', () => {
  const first = ChainVariables.of([]);
  let last = first;
  for (let step = 0; step < 100; step += 1) last = last.extended([[`V${step}`, 'value']]);
  expect([first.size, last.size, last.sharesTableWith(first)]).toEqual([0, 100, true]);
});
