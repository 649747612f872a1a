import { describe, expect, test } from 'vitest';
import { fileOf, messagesOf, problemsOf, refuses, stepOf, withRoot, workflowOf } from '../load.fixture.ts';
import { formatProblem } from '../problem.ts';

const clean = `env:
  CITY: Málaga
steps:
  - id: one
    timeout_sec: 5
    run: |
      echo a
      echo b
  - id: two
    timeout_sec: 5
    run: echo c
`;

describe('a file as people save it', () => {
  test.each([
    ['a byte-order mark', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['both', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['no final newline', clean.trimEnd()],
    ['document markers', `---\n${clean}...\n`],
    [
      'anchors and merge keys',
      clean
        .replace('- id: one', '- &one\n    id: one')
        .replace('- id: two\n    timeout_sec: 5', '- <<: *one\n    id: two'),
    ],
  ])('with %s gives the clean result', (_, text) => {
    expect(fileOf(text)).toEqual(fileOf(clean));
  });

  test('under a path with spaces and accents', () => {
    expect(workflowOf(clean, { path: '/mis flujos/año/sample.yaml' })).toEqual(workflowOf(clean));
  });

  test('a value may begin with a backtick', () => {
    const { env } = workflowOf(withRoot('env:\n  - A: `date +%F` now # note\n  - B: "a `b`"\n  - C: |\n      `c`'));
    expect(env.map(({ value }) => value)).toEqual(['`date +%F` now', 'a `b`', '`c`\n']);
  });

  test.each([
    ['1.10', '1.10'],
    ['007', '007'],
    ['0x1F', '0x1F'],
    ['1e3', '1e3'],
    ['12345678901234567890', '12345678901234567890'],
    ['2026-01-05', '2026-01-05'],
    ['12:30', '12:30'],
    ['no', 'no'],
    ['True', 'true'],
    ['~', ''],
  ])('the scalar %s becomes the text %j', (written, text) => {
    expect(workflowOf(withRoot(`env: {V: ${written}}`)).env).toEqual([{ name: 'V', value: text }]);
  });

  test('a number keeps its spelling through aliases, merges, arguments and params', () => {
    const workflow = workflowOf(`
params: {v: 1.10}
env: &shared {A: &v 1.10}
steps:
  - {action: exec, with: {command: x, args: [*v, 08]}, env: {<<: *shared}}
  - {action: dag.run, with: {dag: c, params: {v: 2.50, n: 3}}}`);
    expect(workflow.params.declared[0].default).toBe('1.10');
    expect(workflow.steps[0]).toMatchObject({ body: { args: ['1.10', '08'] }, env: [{ value: '1.10' }] });
    expect(workflow.steps[1].body.params).toEqual({ v: '2.50', n: 3 });
  });

  test('env keeps its order, and a key that overrides a merged one stands where it was written', () => {
    const workflow = workflowOf('env: &e {Z: 1, A: 2}\nsteps:\n  - {run: x, env: {<<: *e, M: 3, Z: $M}}');
    expect(workflow.steps[0].env.map(({ name }) => name)).toEqual(['A', 'M', 'Z']);
  });

  test('keys named like those of Object are just keys', () => {
    expect(stepOf('run: x, env: {__proto__: a, constructor: b}').env.map(({ name }) => name)).toEqual([
      '__proto__',
      'constructor',
    ]);
    for (const key of ['__proto__', 'constructor', 'toString']) {
      expect(messagesOf(problemsOf(withRoot(`${key}: {a: 1}`)))).toBe(`has invalid keys: ${key}`);
      expect(messagesOf(problemsOf(`steps: [{action: ${key}}]`))).toBe(`unknown action "${key}"`);
      expect(messagesOf(problemsOf(`steps: [{type: ${key}}]`))).toBe(`unknown action "${key}"`);
    }
  });
});

describe('malformed YAML', () => {
  refuses(String, [
    ['steps:\n  - run: a\n    run: b', 'mapping key "run" already defined'],
    ['"steps": []\n"steps": []', 'mapping key "steps" already defined'],
    ['steps: [', 'invalid YAML'],
    ['steps:\n  - run: echo note: done', 'a value that holds ": " needs quotes'],
    ['steps: [{run: echo ${X}}]', 'a value that holds "${" needs quotes'],
    ['queue:\u00a0q\nsteps: []', 'no-break spaces'],
    ['steps:\n  - run:\u00a0rm x', 'no-break spaces'],
    ['steps:\n  - run: \u00a0ls', 'no-break spaces'],
    ['steps:\n  -\u00a0run: ls', 'no-break spaces'],
    ['env:\n\u00a0\u00a0A: b\nsteps: []', 'no-break spaces'],
    ['env: {A:\u00a0b}\nsteps: []', 'no-break spaces'],
    ['env: {A\u00a0: b}\nsteps: []', 'no-break spaces'],
    ['```yaml\nsteps: []\n```', 'Markdown fence'],
    ['steps:\n\t- run: a', 'invalid YAML'],
    ['steps: *nothing', 'unidentified alias "nothing"'],
    ['steps:\n  - run: {{ .x }}', 'needs quotes'],
    ['steps: !!binary aGk=', 'invalid YAML'],
    ['s\0t\0', 'save it as UTF-8'],
  ]);
});

describe('positions', () => {
  test.each([
    ['steps:\n  - id: a\n    run: x\n    timout_sec: 3', 4, 5, 'steps[0].timout_sec'],
    ['\uFEFFnope: 1\r\nsteps: [{run: x}]', 1, 1, 'nope'],
    ['steps:\r\n  - run: x\r\n    depends: [b]', 3, 15, 'steps[0].depends[0]'],
    ['steps:\n  - run: x\n    depends: ["b"]', 3, 15, 'steps[0].depends[0]'],
    ['steps:\n  - run: x\n  - id: a', 3, 5, 'steps[1]'],
    ['steps:\n  - action: exec\n    with: {args: []}', 3, 5, 'steps[0].with.command'],
    ['steps: [{run: x}]\n---\nname: c\nsteps:\n  - run: 5', 5, 5, 'document[1].steps[0].run'],
    ['env: &e {k: 1}\nsteps:\n  - {run: x, <<: *e}', 1, 10, 'steps[0].k'],
    ['defaults:\n  env: [oops]\nsteps: [{run: a}, {run: b}]', 2, 9, 'defaults.env[0]'],
    ['steps:\n  - run: a\n    run: b', 3, 5, ''],
  ])('%j', (text, line, column, field) => {
    expect(problemsOf(text)).toMatchObject([{ file: '/flows/sample.yaml', line, column, field }]);
  });

  test('a problem prints its place, its field and a suggestion', () => {
    expect(problemsOf('steps:\n  - run: x\n    depnds: a').map(formatProblem)).toEqual([
      `/flows/sample.yaml:3:5: field 'steps[0].depnds': has invalid keys: depnds (did you mean "depends"?)`,
    ]);
  });

  test('independent errors come together, and a faulty step does not fault those that depend on it', () => {
    const problems = problemsOf('queue: 5\nsteps:\n  - {id: a, run: 5}\n  - {depends: a, action: nop}');
    expect(problems.map(({ field }) => field)).toEqual(['queue', 'steps[0].run', 'steps[1].action']);
  });
});

test.each([
  ['Note:\u00a0lire 10\u00a0km', 'Note:\u00a0lire 10\u00a0km'],
  ['"a\u00a0"', 'a\u00a0'],
  ['|-\n  run:\u00a0x', 'run:\u00a0x'],
])('a no-break space in the value %j is text', (written, value) => {
  expect(workflowOf(`env:\n A: ${written}\nsteps: [{run: x}]`).env).toMatchObject([{ name: 'A', value }]);
});
