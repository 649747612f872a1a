import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inspect, messagesOf, problemsOf, withRoot, workflowOf } from './load.fixture.ts';

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

const action = (name: string, template: string) => `  ${name}: {input_schema: {type: object}, template: ${template}}`;

describe('past a limit, the one problem names it', () => {
  test.each<[string, () => string]>([
    ['file size', () => `#${'x'.repeat(16 * 1024 * 1024)}`],
    ['nesting', () => `steps: ${'['.repeat(50_000)}`],
    ['nesting', () => 'steps: &loop [*loop]'],
    ['nesting', () => `a0: &a0 []\n${lines(200, (i) => `a${i + 1}: &a${i + 1} [*a${i}]`)}`],
    ['alias expansion', () => `a0: &a0 [x]\n${lines(40, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`)}`],
    ['documents', () => '---\n'.repeat(1001)],
    ['steps', () => `steps: [&g [${'x,'.repeat(1000)}], ${'*g,'.repeat(100)}]`],
    ['chain edges', () => `type: chain\nsteps: [&g [${'x,'.repeat(1500)}], *g]`],
    ['defaults expansion', () => `defaults: {env: {A: ${'x'.repeat(1e6)}}}\nsteps: [${'x,'.repeat(100)}]`],
    [
      'consts expansion',
      () => withRoot(`consts:\n- c0: x\n${lines(40, (i) => `- c${i + 1}: \${consts.c${i}}\${consts.c${i}}`)}`),
    ],
    ['env expansion', () => withRoot(`env:\n- E0: x\n${lines(40, (i) => `- E${i + 1}: $E${i}\${env.E${i}}`)}`)],
    [
      'env expansion',
      () => `env: {E0: x}\nsteps:\n- run: x\n  env:\n${lines(40, (i) => `  - E${i + 1}=\${E${i}}\${E${i}}`)}`,
    ],
    [
      'custom action depth',
      () => `actions:\n${lines(40, (i) => action(`a${i}`, `{action: a${i + 1}}`))}\nsteps: [{action: a0}]`,
    ],
    [
      'custom action expansion',
      () => `actions:\n${lines(30, (i) => action(`a${i}`, `{action: a${i + 1}, with: {v: [{$input: v}, {$input: v}]}}`))}
steps: [{action: a0, with: {v: ${'x'.repeat(1000)}}}]`,
    ],
  ])('%s', (name, text) => {
    const problems = problemsOf(text());
    expect(problems).toHaveLength(1);
    expect(problems[0].message).toContain(`"${name}" limit`);
  });

  // Were any of these read to its end, the fault there would be the problem.
  test.each<[string, string, () => string]>([
    ['steps', 'a list', () => `steps:\n${'- run: x\n'.repeat(300_000)}`],
    ['steps', 'CRLF and brackets', () => `steps:\r\n${'- "[" \r\n- {}\r\n'.repeat(200_000)}`],
    ['steps', 'a map', () => `steps:\n${lines(300_000, (i) => ` s${i}:`)}\n`],
    ['steps', 'a loop body', () => `steps:\n- foreach:\n    steps:\n${'    - x\n'.repeat(300_000)}`],
    ['steps', 'JSON', () => JSON.stringify({ steps: Array(300_000).fill({ a: ']' }) })],
    ['documents', 'a stream', () => '--- # one of very many\n'.repeat(100_000)],
  ])('%s are counted while %s is read', (name, _form, text) => {
    expect(messagesOf(problemsOf(`${text()}]: : [`))).toMatch(new RegExp(`^exceeds the "${name}" limit`));
  });

  test("what only looks like steps is not counted, and a stored run's env still opens", () => {
    const data = `steps:\n- action: outputs.write\n  with:\n    values:\n      steps:\n${'      - 1\n'.repeat(220_000)}`;
    expect(workflowOf(data).steps).toHaveLength(1);
    const doubling = withRoot(`env:\n- E0: x\n${lines(40, (i) => `- E${i + 1}: $E${i}$E${i}`)}`);
    expect(workflowOf(doubling, { isStored: true }).env).toHaveLength(41);
  });

  test('problems', () => {
    const problems = problemsOf(`steps:\n${lines(500, () => '- {run: 5}')}`);
    expect(problems).toHaveLength(101);
    expect(problems[100].message).toContain('"problems" limit');
  });
});

describe('20,000 steps', () => {
  const count = 20_000;

  test('in a chain, each reading the first', () => {
    const text = `type: chain\nsteps:\n- {id: s, run: x}\n${lines(count - 1, () => '- run: echo ${steps.s.outputs.v}')}`;
    expect(workflowOf(text).steps.at(-1)).toMatchObject({ name: `cmd_${count}`, depends: [`cmd_${count - 1}`] });
  });

  test('ordered only by what they read, with merge keys', () => {
    const step = (i: number) => `- {<<: *s, id: s${i + 1}, run: "echo \${steps.s${i}.outputs.v}"}`;
    const { inferred, notices } = inspect(
      `steps:\n- &s {id: s0, run: x, outputs: [{name: v}]}\n${lines(count - 1, step)}`,
    );
    expect([inferred.length, notices.length]).toEqual([count - 1, 0]);
  });

  test('in one cycle', () => {
    const problems = problemsOf(
      `steps:\n${lines(count, (i) => `- {id: s${i}, run: x, depends: s${(i + 1) % count}}`)}`,
    );
    expect(messagesOf(problems)).toMatch(/^cyclic plan detected: .{100,400}$/);
  });
});

test('any value in any field gives a workflow or problems, and what validate accepts a run loads', () => {
  const words =
    'steps id name depends run action with foreach items parallel env output outputs stdout artifact fields from value select preconditions condition expected continue_on retry_policy repeat_policy limit approval rewind_to push_back form prompt routes command script type call config exec params consts secrets defaults actions step_types template input_schema handler_on exit labels schedule start at tasks llm harness harnesses smtp oauth dotenv shell pass_env dag $input __proto__';
  const key = fc.constantFrom(...words.split(' '));
  const word = fc.constantFrom(
    'a',
    'b',
    '',
    ' ',
    'agent',
    'chain',
    'object',
    'http',
    'router',
    '${steps.a.outputs.x}',
    're:(',
  );
  const actionName = fc.constantFrom('exec', 'human.task', 'router.route', 'dag.run', 'harness.run', 'noop', 'a');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(word, actionName, fc.constantFrom(null, true, 0, 1, -1, 1.5)),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const extra = fc.dictionary(key, value, { maxKeys: 2 });
  const selector = fc.oneof(fc.constant({ run: 'x' }), fc.record({ action: actionName, with: extra }), extra);
  const step = fc.tuple(fc.record({ id: fc.constantFrom('a', 'b', 'c') }), selector, extra);
  const steps = fc.array(step, { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(steps, extra, extra, (parts, root, base) => {
      const text = JSON.stringify({ steps: parts.map(([id, body, more]) => ({ ...id, ...body, ...more })), ...root });
      const setting = { base: JSON.stringify(base) };
      const { problems, file } = inspect(text, setting);
      expect(file === undefined).toBe(problems.length > 0);
      expect(problemsOf(text, setting).length).toBeLessThanOrEqual(problems.length);
    }),
    { seed: 7, numRuns: 1000 },
  );
});
