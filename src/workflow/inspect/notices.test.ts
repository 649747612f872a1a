import { expect, test } from 'vitest';
import { inspect, withRoot, withStep } from '../load.fixture.ts';
import { formatNotice } from './notices.ts';

function noticesOf(text: string) {
  const { problems, notices } = inspect(text);
  expect(problems).toEqual([]);
  return notices;
}

const reading = (producer: string, name: string) =>
  `steps: [{id: a, ${producer}}, {run: "echo \${steps.a.outputs.${name}}"}]`;

test.each([
  [withRoot('env: {A: b, V: "${steps.a.outputs.v}"}'), 'env[1]', 'namespace_unavailable', true],
  [
    'handler_on: {exit: {run: "${steps.a.outputs.v}"}}\nsteps: [{id: a, run: x}]',
    'handler_on.exit.run',
    'namespace_unavailable',
    true,
  ],
  [withStep('run: [x, y, "${foreach.item}"]'), 'steps[0].run[2]', 'namespace_unavailable', true],
  [withStep('run: "${steps.no.outputs.v} ${steps.no.outputs.v}"'), 'steps[0].run', 'unknown_step_id', true],
  [
    'steps: [{foreach: {items: [], steps: [{id: a, run: x}]}}, {run: "${steps.a.outputs.v}"}]',
    'steps[1].run',
    'unknown_step_id',
    true,
  ],
  [withStep('id: a, run: "${steps.a.outputs.v}"'), 'steps[0].run', 'self_reference', true],
  [reading('run: x, outputs: [{name: dir}]', 'dri'), 'steps[1].run', 'unknown_output_name', true],
  [reading('run: x, output: v', 'v'), 'steps[1].run', 'unknown_output_name', true],
  [withRoot('consts: [{x: "${consts.y}"}, {y: 1}]'), 'consts.x', 'unknown_const_name', true],
  [withRoot('preconditions: "${consts.y}"'), 'preconditions[0].condition', 'unknown_const_name', true],
  [
    withStep('action: log.write, with: {message: "${context.run.nope}"}'),
    'steps[0].with.message',
    'unknown_context_field',
    true,
  ],
  [withStep('run: "${env.X} $Y"'), 'steps[0].run', 'unknown_env_binding', false],
  [withStep('run: x, env: [A=$B, B=1, C=$B]'), 'steps[0].env[0]', 'unknown_env_binding', false],
  [withStep('run: "${run.id}"'), 'steps[0].run', 'namespace_unavailable', false],
  [withStep('run: "${params}"'), 'steps[0].run', 'namespace_unavailable', false],
  [`params: [{name: n, required: true}]\n${withStep('run: "${params.n}"')}`, 'steps[0].run', undefined, false],
  [withRoot('params: [{name: n, eval: "${params.other}"}]'), 'params[0].eval', undefined, false],
])('%j', (text, field, reason, always) => {
  expect(noticesOf(text)).toMatchObject([{ field, reason, always, class: always ? 'defect' : 'runtime_only' }]);
});

test.each([
  reading('run: x, outputs: [{name: v}]', 'v'),
  reading('output: {v: 1}', 'v'),
  reading('run: x, stdout: {outputs: v}', 'v'),
  reading('run: x, stdout: {outputs: {decode: json}}', 'any'),
  reading('run: x, output_schema: {type: object, properties: {v: {}}}', 'v'),
  reading('action: outputs.write, with: {values: {v: 1}}', 'v'),
  reading('action: git.worktree.add', 'path'),
  reading('action: dag.run, with: {dag: c}', 'any'),
  reading('action: human.task, with: {prompt: p, form: {type: object, properties: {v: {type: string}}}}', 'v'),
  `consts: [{c: 1}]\nparams: n=1\nenv: {A: $n}\n${withStep('run: "${consts.c} ${params.n} ${params} ${env.A} ${env.B} ${dag.name}", env: {B: $A}')}`,
  withStep(
    'foreach: {items: [], key: "${foreach.item}", collect: {v: "${steps.a.outputs.v}"}, steps: [{id: a, output: {v: "${foreach.index}"}}]}',
  ),
  withStep("run: '\\${consts.x} ${steps.a-b.outputs.x} ${a.stdout} $params.x', description: '${consts.x}'"),
  withStep('action: template.render, with: {template: "${consts.x}"}'),
])('none for %j', (text) => {
  expect(noticesOf(text)).toEqual([]);
});

test('a notice gives the place, the reference as written, the field and the reason', () => {
  expect(
    noticesOf('steps:\n  - run: echo ${consts.x} ${steps.no.outputs.v} ${env.X} ${params.p}').map(formatNotice),
  ).toEqual(
    [
      '${consts.x} was left unchanged because consts.x had no value when steps[0].run was evaluated: unknown consts.x binding reason=unknown_const_name',
      '${steps.no.outputs.v} was left unchanged in steps[0].run: no step has the id "no" reason=unknown_step_id',
      '${env.X} was left unchanged because env.X had no value when steps[0].run was evaluated: unknown env.X binding reason=unknown_env_binding',
      '${params.p} was left unchanged because params.p had no value when steps[0].run was evaluated: unknown params.p binding',
    ].map((line) => `/flows/sample.yaml:2:5: ${line}`),
  );
});
