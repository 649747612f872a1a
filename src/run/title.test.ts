import { expect, test } from 'vitest';
import { itemKeyOf } from './item.ts';
import { titleOf } from './title.ts';

const ofTask = (task, mask) => titleOf({ params: { values: [['task', task]] } }, mask);

test.each([
  ['\n## Fix it \r\nnow', 'Fix it'],
  ['---\r\nsize: 1\r\n---\r\n\r\nFix it', 'Fix it'],
  ['#12 is wrong', '#12 is wrong'],
  [' \n', undefined],
  ['😀'.repeat(200), `${'😀'.repeat(99)}…`],
])('the title of %j', (task, title) => expect(ofTask(task)).toBe(title));

test('a secret is masked before the title is cut', () => {
  const secret = 's'.repeat(150);
  expect(ofTask(`Use ${secret}`, (text) => text.replace(secret, '***'))).toBe('Use ***');
});

test('only a URL or an absolute path is one item to every workflow', () => {
  const isShared = (item) => itemKeyOf({ item, name: 'a' }, 'p') === itemKeyOf({ item, name: 'b' }, 'p');
  expect(['https://forge.test/o/r/issues/7', '/tasks/a.md', '7'].map(isShared)).toEqual([true, true, false]);
});
