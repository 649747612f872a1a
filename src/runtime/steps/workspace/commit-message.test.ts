import { expect, test } from 'vitest';
import { messageOfTask } from './commit-message.ts';

test("an issue's title cannot close another issue or call on anyone, and the user's own task can", () => {
  const task = 'Fix it, closes #6 and a/b#7, @someone\nMore.';
  expect(messageOfTask(task, { item: 'https://forge.test/a/b/issues/1' })).toBe(
    'Fix it, closes no. 6 and a/b no. 7, someone',
  );
  expect(messageOfTask(task, {})).toBe('Fix it, closes #6 and a/b#7, @someone');
});
