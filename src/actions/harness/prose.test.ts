import { expect, test } from 'vitest';
import { candidateOf } from './candidates.ts';
import { asProse } from './prose.ts';

const harnesses = { mine: { binary: 'mine' }, boxed: { extends: 'claude' }, any: { protocol: 'acp', binary: 'any' } };
const TASK = '${params.task}';

test.each([
  ['claude', TASK, '/clear the cache', ' /clear the cache'],
  ['boxed', '$TASK', '/clear', ' /clear'],
  ['any', TASK, '/clear', ' /clear'],
  ['codex', TASK, 'review', ' review'],
  ['claude', TASK, 'importer', 'importer'],
  ['aider', TASK, '- a list', ' - a list'],
  ['claude', TASK, '- a list', '- a list'],
  ['codex', TASK, 'review the importer', 'review the importer'],
  ['claude', `/review ${TASK}`, '/review main', '/review main'],
  ['claude', '${consts.command}', '/review', '/review'],
  ['mine', TASK, '/tmp/task.md', '/tmp/task.md'],
])('%s, with %s as %j, gets %j', (provider, written, prompt, expected) => {
  expect(asProse(prompt, written, candidateOf({ provider }, harnesses))).toBe(expected);
});
