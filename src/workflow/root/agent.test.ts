import { expect, test } from 'vitest';
import { inspect, refuses, workflowOf } from '../load.fixture.ts';

const parts = {
  type: 'agent',
  llm: '{provider: local, model: small}',
  tasks: '[{name: " green ", description: " Tests pass. ", verify: make test}]',
  steps: '[{id: fix, run: x, continue_on: {mark_success: true}}, {run: "echo ${steps.fix.outputs.a}"}]',
};

/** Replaces one root field, or with no value, leaves it out. */
const agentWith = (field: string) =>
  Object.entries(parts)
    .map(([key, value]) => (field.startsWith(`${key}:`) ? field : `${key}: ${value}`))
    .join('\n');

test('an agent DAG has its goals, no edges, tolerated failures and two more steps', () => {
  const { type, goals, steps, sections } = workflowOf(agentWith(''));
  expect([type, sections.llm]).toEqual(['agent', { provider: 'local', model: 'small' }]);
  expect(goals).toEqual([{ name: 'green', description: 'Tests pass.', verify: 'make test' }]);
  expect(steps).toMatchObject([
    { name: 'fix', continueOn: { failure: true, markSuccess: false } },
    { name: 'cmd_2', depends: [], continueOn: { failure: true } },
    { name: '__agent__', body: { kind: 'director' } },
    { name: 'ask_user', id: 'ask_user', body: { kind: 'task', form: { required: ['answer'] } } },
  ]);
});

test('controller is its old name', () => {
  const { file, warnings } = inspect(agentWith('type: controller'));
  expect(file?.entry.type).toBe('agent');
  expect(warnings).toMatchObject([
    { message: 'Deprecated DAG syntax: type: controller is deprecated; use type: agent' },
    { message: expect.stringContaining('mark_success has no effect in an agent DAG') },
  ]);
});

refuses(agentWith, [
  ['type: graph', 'tasks require type: agent'],
  ['llm:', 'type: agent requires an llm configuration'],
  ['tasks:', 'requires at least one task'],
  ['tasks: []', 'requires at least one task'],
  ['steps: []', 'requires at least one step'],
  ['tasks: [{name: " ", description: d}]', 'task name must not be empty'],
  ['tasks: [{name: a, description: d}, {name: a, description: d}]', 'duplicate task name: a'],
  ['tasks: [{name: a}]', 'task "a" must declare a description'],
  ['tasks: [{name: a, description: d, verify: ""}]', 'verify must not be empty'],
  ['steps: [{run: x, depends: []}]', 'depends is not allowed in type: agent'],
  [
    'steps: [{action: router.route, with: {value: v, routes: {a: [b]}}}, {id: b, run: x}]',
    "router steps require type 'graph'",
  ],
  ['steps: [{name: __agent__, run: x}]', '"__agent__" is reserved by type: agent'],
  ['steps: [{id: ask_user, run: x}]', '"ask_user" is reserved by type: agent'],
  [
    'steps: [{id: a, run: x}, {id: t, action: human.task, with: {prompt: p, push_back: {rewind_to: a}}}]',
    'with.push_back is not allowed in type: agent',
  ],
]);
