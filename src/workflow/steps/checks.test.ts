import { expect, test } from 'vitest';
import { refuses, stepOf, withStep, workflowOf } from '../load.fixture.ts';

const agent = (more: string) => `id: w, action: harness.run, with: {provider: claude, prompt: p}, ${more}`;

test('checks load with their defaults, and continue the conversation', () => {
  const step = stepOf(agent('checks: [a, {run: b, sandbox: false}, {critic: {provider: codex, prompt: c}}]'));
  expect(step.resumesSession).toBe(true);
  expect(step.checks).toEqual({
    list: [
      { kind: 'command', text: 'a' },
      { kind: 'command', text: 'b', sandbox: false },
      { kind: 'critic', inputs: { provider: 'codex', prompt: 'c' } },
    ],
    ...{ maxAttempts: 4, protect: [], asksWhenStuck: false, hasBaseline: true },
  });
  expect(stepOf(agent('checks: [a], session: fresh')).resumesSession).toBeUndefined();
});

test('an agent has checks without naming any only in a workspace, and not beside repeat_policy', () => {
  const inWorkspace = (more: string) => workflowOf(`workspace: true\n${withStep(agent(more))}`).steps[0].checks;
  expect(stepOf(agent('')).checks).toBeUndefined();
  expect(inWorkspace('')).toMatchObject({ list: [] });
  expect(inWorkspace('repeat_policy: {repeat: until, condition: a}')).toBeUndefined();
});

refuses(
  (more) => withStep(agent(more)),
  [
    ['checks: [a], repeat_policy: {repeat: until, condition: a}', 'cannot be used together with repeat_policy'],
    ['checks: [true]', 'a command in quotes'],
    ['checks: [{sandbox: false}]', 'either run or critic'],
    ['checks: [{run: a, critic: {provider: codex, prompt: c}}]', 'either run or critic'],
    ['checks: [{critic: {provider: nobody, prompt: c}}]', 'unknown provider "nobody"'],
    ['checks: [{echo a: b}]', 'put it in quotes'],
    ['max_attempts: 0', 'max_attempts'],
    ['protect: [/etc/**]', 'plain globs'],
    ['protect: ["!tests/a"]', 'plain globs'],
  ],
);

refuses(String, [
  [withStep('run: x, checks: [a]'), 'checks is only for harness.run'],
  [`steps: [{foreach: {items: [1], steps: [{${agent('when_stuck: ask')}}]}}]`, 'inside foreach.steps'],
  [`budget: {tokens: 9}\n${withStep(agent('checks: [{critic: {provider: amp, prompt: c}}]'))}`, 'provider "amp"'],
]);
