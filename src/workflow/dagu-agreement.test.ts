import { describe, expect, test } from 'vitest';
import { Failure } from '../values/failure.ts';
import { problemsOf, refuses, withRoot, withStep, workflowOf } from './load.fixture.ts';
import { bindParams } from './params/bind.ts';
import { slotFinder } from './schedule/recurrence.ts';
import { scheduleOf } from './schedule/schedule.ts';

describe('errors name what is at fault', () => {
  refuses(withStep, [['id: a, run: x, action: human.task, with: {prompt: p}', 'together with action: human.task']]);

  test('a failed eval names params', async () => {
    const { params } = workflowOf(withRoot('params: [{name: v, eval: $(false)}]'));
    const settled = bindParams(params, { values: [] }, () => Promise.reject(new Failure('exit status 1')));
    await expect(settled).rejects.toThrow(`field 'params': parameter "v" eval failed`);
  });
});

test.each([
  [withStep('run: x, secrets: [KEY]'), 'secrets on a step'],
  [withStep('run: x, untrusted: true'), 'untrusted'],
  [withStep('run: x, tool_for: [chat]'), 'tool_for'],
  [withRoot('defaults: {untrusted: true}'), 'untrusted'],
  [withRoot('watch: {path: in}'), 'watch'],
  [withRoot('restart_policy: always'), 'restart_policy'],
  ...['agent.run', 'mcp.call', 'a2a.send', 'decision.evaluate', 'js.run'].map((name) => [
    withStep(`action: ${name}`),
    name,
  ]),
  [withStep('action: chat.completion, with: {prompt: p, provider: local, model: m, skills: [a]}'), 'llm.skills'],
  ['default_mock: {}\ncases: [{name: a}]', 'test files'],
])('%j is refused as a feature that Reprise lacks', (text, unsupported) => {
  expect(problemsOf(text)).toMatchObject([{ unsupported, message: expect.stringContaining('unsupported') }]);
});

describe('defaults.max_concurrent', () => {
  test('is for each loop that sets none', () => {
    const [loop, fanOut, own] = workflowOf(`defaults: {max_concurrent: 2}
steps:
  - foreach: {items: [1], steps: [{foreach: {items: [1], steps: [{run: x}]}}]}
  - {action: dag.run, with: {dag: c}, parallel: [a]}
  - {action: dag.run, with: {dag: c}, parallel: {items: [a], max_concurrent: 7}}
  - {id: t, action: human.task, with: {prompt: p}}`).steps.map(({ body }) => body);
    const loops = [loop, loop.steps[0].body, fanOut.parallel, own.parallel];
    expect(loops.map(({ maxConcurrent }) => maxConcurrent)).toEqual([2, 2, 2, 7]);
  });

  refuses(withRoot, [['defaults: {max_concurrent: 1001}', 'defaults.max_concurrent must be an integer from 1']]);
});

describe('schedule', () => {
  const scheduled = (written: string) => scheduleOf(workflowOf(withRoot(`schedule: ${written}`)), 'UTC');

  test('takes a single entry as a map', () => {
    expect(scheduled('{at: "2027-01-04T08:00:00Z"}').once).toEqual([{ at: Date.UTC(2027, 0, 4, 8) }]);
    expect(scheduled('{expression: "@daily", params: {a: 1}}').start).toEqual([
      { expression: '@daily', zone: 'UTC', params: { a: 1 } },
    ]);
  });

  refuses(withRoot, [
    ['schedule: {expression: "@daily", stop: "@hourly"}', 'put that entry under start'],
    ['schedule: {expression: "61 * * * *"}', 'invalid cron expression'],
    ['schedule: {strat: "@daily"}', 'did you mean "start"'],
  ]);

  // 1 January 2027 is a Friday.
  test.each([
    ['0 9 */1 * 1', ['01-04', '01-11']],
    ['0 9 ? * 1', ['01-04', '01-11']],
    ['0 9 15 * */1', ['01-15', '02-15']],
    ['0 9 2 * 1', ['01-02', '01-04']],
  ])('%s fires on %j', (expression, days) => {
    const next = slotFinder({ expression, zone: 'UTC' });
    const first = next(Date.UTC(2027, 0, 1));
    expect([first, next(first)].map((at) => new Date(at).toISOString().slice(5, 10))).toEqual(days);
  });
});
