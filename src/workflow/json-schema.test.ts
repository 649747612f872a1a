import { Ajv } from 'ajv';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { catalog } from '../actions/catalog.ts';
import { workflowSchema } from './json-schema.ts';
import { problemsOf, withRoot, withStep } from './load.fixture.ts';

const schema = JSON.parse(JSON.stringify(workflowSchema(catalog)));
const validate = new Ajv({ strict: false }).compile(schema);

test.each([
  `
description: A review loop.
labels: [team=core]
params: [{name: rounds, type: integer, default: 3}]
consts: [{zone: eu}]
env:
secrets: [{name: KEY, provider: env, key: KEY}]
schedule: {start: ["@daily"], stop: "0 20 * * *"}
defaults: {retry_policy: {limit: 1, interval_sec: 2}}
harness: {provider: claude}
handler_on: {exit: {run: [a, b]}}
actions: {greet: {input_schema: {type: object}, template: {run: echo}}}
steps:
  - id: write
    action: harness.run
    with: {prompt: Write it., add_dir: [docs]}
    stdout: {artifact: a.md}
    repeat_policy: {repeat: until, condition: make test, limit: "\${params.rounds}"}
  - id: look
    depends: write
    action: human.task
    with: {prompt: Good?, push_back: {rewind_to: write, form: {type: object, properties: {why: {type: string}}}}}
  - {action: greet, continue_on: failed, preconditions: [{condition: a, expected: b}]}
  - {action: dag.run, with: {dag: c}, parallel: {items: [a], max_concurrent: 2}}
  - {action: noop, with: ~}
  - foreach: {items: [1], steps: [{run: x, with: {shell: bash}}]}`,
  'type: chain\nsteps: [echo, [{run: a}, b], {command: a, shell: sh}]',
  'steps: {a: {run: x}}',
  'type: agent\nllm: {provider: local, model: m}\ntasks: [{name: a, description: d}]\nsteps: [{run: x}]',
  withStep('action: http.request, with: {method: GET, url: http://localhost}'),
])('the schema and the loader both accept %j', (text) => {
  expect(problemsOf(text)).toEqual([]);
  validate(load(text));
  expect(validate.errors).toBeNull();
});

test.each([
  ...[
    'timout_sec: 1',
    'timeout_sec: "5"',
    'type: tree',
    'kubernetes: {namespace: a}',
    'consts: {a: 1}',
    'handler_on: {exit: {rnu: x}}',
    'harnesses: {a: {binry: b}}',
  ].map(withRoot),
  ...[
    'run: x, depnds: a',
    'run: " "',
    'run: x, id: a-b',
    'run: x, action: noop',
    'run: x, script: y',
    'run: x, with: {cwd: a}',
    'run: x, timeout_sec: -1',
    'run: x, continue_on: always',
    'run: x, retry_policy: {limit: 1}',
    'run: x, signal_on_stop: STOP',
    'run: x, stderr: {outputs: a}',
    'action: exec',
    'action: exec, with: {command: a, cwd: b}',
    'action: file.read, with: {pth: a}',
    'id: a, action: human.task, with: {prompt: p, form: {type: array}}',
    'foreach: {items: [], steps: [{rnu: x}]}',
  ].map(withStep),
  'steps: [5]',
])('both refuse %j', (text) => {
  expect(problemsOf(text)).not.toEqual([]);
  expect(validate(load(text))).toBe(false);
});

test('an editor is given descriptions, the names of actions, and advice on old keys', () => {
  const { step } = schema.definitions;
  expect(schema.properties.working_dir.description).toContain('directory');
  expect(step.properties.command.deprecationMessage).toContain('use run');
  expect(step.allOf[1].then.properties.action.anyOf[0].enum).toEqual(expect.arrayContaining(['exec', 'harness.run']));
});
