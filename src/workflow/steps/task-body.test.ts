import { describe, expect, test } from 'vitest';
import { problemsOf, refuses, workflowOf } from '../load.fixture.ts';

const after = (step: string) =>
  `steps:\n  - {id: draft, name: First draft, run: x}\n  - {id: side, run: x}\n  - {depends: draft, ${step}}`;
const task = (inputs: string) => after(`id: look, action: human.task, with: {${inputs}}`);
const pushBack = (fields: string) => task(`prompt: p, push_back: ${fields}`);
const feedback = (name: string) => `{rewind_to: draft, form: {type: object, properties: {${name}: {type: string}}}}`;

describe('human.task', () => {
  test('loads with its forms, evidence and rewind target', () => {
    const inputs = `prompt: "Good?\\n", artifacts: [./a.md], form: {type: object}, push_back: ${feedback('why')}`;
    expect(workflowOf(task(inputs)).steps[2].body).toMatchObject({
      kind: 'task',
      prompt: 'Good?\n',
      artifacts: ['a.md'],
      form: { type: 'object', properties: {}, additionalProperties: false },
      pushBack: { rewindTo: 'First draft', form: { properties: { why: { type: 'string' } } } },
    });
  });

  test.each([
    ['a chain', 'type: chain\nsteps: [{id: a, run: x}, {run: x}, TASK]'],
    [
      'a router',
      'steps: [{id: a, run: x}, {depends: a, action: router.route, with: {value: v, routes: {v: [t]}}}, TASK]',
    ],
    ['an inferred edge', 'steps: [{id: a, run: x}, TASK]'],
  ])('may rewind through %s', (through, text) => {
    const prompt = through === 'an inferred edge' ? '"${steps.a.outputs.x}"' : 'p';
    const step = `{id: t, action: human.task, with: {prompt: ${prompt}, push_back: {rewind_to: " a "}}}`;
    expect(problemsOf(text.replace('TASK', () => step))).toEqual([]);
  });

  test('gives a push-back with no form one optional text', () => {
    const { body } = workflowOf(pushBack('{rewind_to: draft}')).steps.find(({ body }) => body.kind === 'task');
    expect(body.pushBack.form).toEqual({
      type: 'object',
      properties: { feedback: { type: 'string' } },
      additionalProperties: false,
    });
  });

  const refused =
    'approval container foreach log_output mail_on_error output output_schema parallel repeat_policy retry_policy signal_on_stop stderr stdout timeout_sec worker_selector';
  refuses(
    (field) => after(`id: t, action: human.task, with: {prompt: p}, ${field}`),
    [
      ...refused.split(' ').map((key) => [`${key}: false`, `action human.task does not support ${key}`]),
      ['output: ~', 'action human.task does not support output'],
      ['outputs: [{name: a}]', 'derives outputs from its form'],
      ['script: ""', 'script'],
      ['run: x', 'run cannot be used together with action'],
    ],
  );
  refuses(after, [
    ['name: t, action: human.task, with: {prompt: p}', 'action human.task requires an explicit id'],
    ['id: t, action: human.task', 'with.prompt is required'],
  ]);
  refuses(task, [
    ...['', 'prompt: " "', 'prompt: 5'].map((inputs) => [inputs, 'with.prompt must be a non-empty string']),
    ['prompt: p, title: t', 'human.task does not support with.title'],
    ['prompt: p, form: ~', 'with.form must be an object schema'],
    ['prompt: p, form: {type: array}', 'form type must be object'],
    ['prompt: p, artifacts: a', 'with.artifacts must be an array of artifact paths'],
    ['prompt: p, artifacts: [5]', 'with.artifacts entries must be strings'],
    ['prompt: p, artifacts: [a, ./a]', 'with.artifacts contains duplicate path'],
    ['prompt: p, artifacts: [""]', 'path must not be empty'],
    ['prompt: p, artifacts: [/a]', 'artifact path must be relative'],
  ]);
  refuses(pushBack, [
    ...['~', 'draft'].map((value) => [value, 'with.push_back must be an object']),
    ['{rewind_to: draft, limit: 1}', 'with.push_back does not support limit'],
    ...['{}', '{rewind_to: " "}'].map((value) => [
      value,
      'with.push_back.rewind_to must be a non-empty step id or name',
    ]),
    ['{rewind_to: drafts}', 'with.push_back.rewind_to references non-existent step drafts'],
    ['{rewind_to: side}', 'with.push_back.rewind_to must reference an upstream dependency'],
    ['{rewind_to: look}', 'with.push_back.rewind_to', 'not the task itself'],
    ['{rewind_to: draft, form: ~}', 'with.push_back.form must be an object schema'],
    [
      '{rewind_to: draft, form: {type: object, additionalProperties: true}}',
      'with.push_back.form additionalProperties must be false',
    ],
    ...['PATH', 'LD_PRELOAD', 'BASH_ENV', 'DAG_RUN_ID', 'DAGU_HOME'].map((name) => [
      feedback(name),
      `feedback field "${name}"`,
    ]),
  ]);

  test('a feedback field may be called path', () => {
    expect(problemsOf(pushBack(feedback('path')))).toEqual([]);
  });
});

describe('approval', () => {
  const gate = (fields: string) => after(`id: gate, name: The gate, run: x, approval: {${fields}}`);

  test.each([
    ['', { prompt: '', input: [], required: [], rewindTo: 'The gate' }],
    ['rewind_to: gate', { rewindTo: 'The gate' }],
    [
      'prompt: p, input: [A, B], required: [A], rewind_to: draft',
      { prompt: 'p', input: ['A', 'B'], required: ['A'], rewindTo: 'First draft' },
    ],
  ])('loads {%s}', (fields, expected) => {
    expect(workflowOf(gate(fields)).steps[2].approval).toMatchObject(expected);
  });

  refuses(gate, [
    ['input: [A], required: [B]', 'required field "B" is not in input list'],
    ['input: [PATH]', 'feedback field "PATH"'],
    ['rewind_to: none', 'approval.rewind_to references non-existent step'],
    ['rewind_to: side', 'must reference the step itself or an upstream dependency'],
  ]);
  refuses(
    (root) => `${root}\n${gate('')}`,
    [['worker_selector: {os: mac}', 'DAG with approval steps cannot be dispatched to workers']],
  );
});
