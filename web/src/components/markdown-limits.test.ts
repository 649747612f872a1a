import { expect, test } from 'vitest';
import { isRenderable } from './markdown-limits.ts';

test('a long plan is rendered', () => {
  const section = `## Step\n\n${'- Change `a_b` in **this** [file](https://example.com).\n'.repeat(30)}\n`;
  expect(isRenderable(section.repeat(50))).toBe(true);
});

test.each([']', 'a* ', '[a](', '>', '- '])('a flood of %j is not', (mark) => {
  expect(isRenderable(mark.repeat(10_000))).toBe(false);
});
