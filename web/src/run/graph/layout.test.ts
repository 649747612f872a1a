import { expect, test } from 'vitest';
import { draw, NODE } from './layout.ts';

const step = (name, dependsOn = [], loops = {}) => ({ name, dependsOn, status: 'not_started', detail: '', ...loops });

test.each([false, true])('loops lie clear of the steps and inside the bounds (downwards: %s)', (downwards) => {
  const { centres, lines, bounds } = draw(
    [
      step('constructor', [], { repeat: 'until' }),
      step('__proto__', ['constructor'], { pushBack: { to: '__proto__', label: '' } }),
      step('review', ['__proto__', 'constructor', 'missing'], { pushBack: { to: 'constructor', label: '' } }),
    ],
    downwards,
  );
  const along = [...centres.values()].map((centre) => (downwards ? centre.y : centre.x));
  expect(along).toEqual(along.toSorted((a, b) => a - b));
  expect(lines.map(({ kind }) => kind)).toEqual([...Array(3).fill('dependency'), 'repeat', 'push-back', 'push-back']);
  for (const { path, labelAt } of lines) {
    expect(path).not.toMatch(/NaN|undefined/);
    if (!labelAt) continue;
    for (const { x, y } of centres.values()) {
      expect(Math.abs(labelAt.x - x) > NODE.width / 2 || Math.abs(labelAt.y - y) > NODE.height / 2).toBe(true);
    }
    expect(labelAt.x - bounds.x).toSatisfy((x) => x > 0 && x < bounds.width);
    expect(labelAt.y - bounds.y).toSatisfy((y) => y > 0 && y < bounds.height);
  }
});
