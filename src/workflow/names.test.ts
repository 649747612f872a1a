import { expect, test } from 'vitest';
import { checkRunId, checkWorkflowName } from './names.ts';

test.each(['a', 'nightly.v2_eu-1', 'x'.repeat(40)])('%s is a workflow name', (name) => {
  expect(checkWorkflowName(name)).toBeUndefined();
});

test.each([
  ['x'.repeat(41), 'name must be less than 40 characters'],
  ...['', '.', '..', 'a b', 'a/b', 'é', 'a\n'].map((name) => [
    name,
    'name must only contain alphanumeric characters, dashes, dots, and underscores',
  ]),
])('%j is not', (name, fragment) => {
  expect(checkWorkflowName(name)).toContain(fragment);
});

test('run ids', () => {
  expect(['r-1_A', 'x'.repeat(64)].map(checkRunId)).toEqual([undefined, undefined]);
  for (const id of ['', 'x'.repeat(65), 'a.b', '../x']) expect(checkRunId(id)).toContain('run ID must');
});
