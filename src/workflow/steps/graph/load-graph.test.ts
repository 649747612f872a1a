import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { edgesOf, inspect, problemsOf, refuses, workflowOf } from '../../load.fixture.ts';
import { formatInferredEdge } from '../../load.ts';
import { orderSteps, whichAreUpstream } from './order.ts';

const steps = (list: string) => `steps: [${list}]`;

describe('names and ids', () => {
  test('a step is called by its name, else its id, else its kind and position', () => {
    const text =
      steps(`{name: " A b ", id: a, run: x}, {name: " ", id: b, run: x}, {run: x}, {run: "x\\n"}, {name: cmd_3, run: x},
      {action: dag.run, with: {dag: c}}, {action: dag.run, with: {dag: c}, parallel: [1]}, {action: log.write, with: {message: m}},
      {name: same, id: same, run: x}`);
    expect(Object.keys(edgesOf(text))).toEqual([
      'A b',
      'b',
      'cmd_4',
      'script_4',
      'cmd_3',
      'dag_6',
      'parallel_7',
      'log_8',
      'same',
    ]);
  });

  refuses(steps, [
    ['{id: a-b, run: x}', 'invalid step ID format'],
    [`{id: ${'a'.repeat(41)}, run: x}`, 'step ID must be at most 40 characters'],
    ['{id: a, run: x}, {id: " a", run: x}', 'duplicate step ID: a'],
    ['{id: Outputs, run: x}', "step ID 'Outputs' is a reserved word"],
    ['{name: a, run: x}, {name: a, run: x}', 'step name must be unique'],
    [`{name: ${'é'.repeat(128)}, run: x}`, 'step name must be at most 255 characters'],
    [
      '{id: a, run: x}, {name: a, run: x}',
      "step ID 'a' conflicts with another step's name",
      "step name 'a' conflicts with another step's ID",
    ],
    ...['5', '~', '[[x]]'].map((item) => [item, 'invalid step data']),
  ]);
});

describe('written edges', () => {
  test.each([
    [
      steps('{run: x, depends: [b, B, 1.0]}, {id: b, name: B, run: x, depends: ~}, {name: "1.0", run: x, depends: []}'),
      { cmd_1: ['B', '1.0'], B: [], '1.0': [] },
    ],
    [steps('a, [b, c]'), { cmd_1: [], cmd_2: [], cmd_3: [] }],
    [
      `type: chain\n${steps('a, [b, c], [], d')}`,
      { cmd_1: [], cmd_2: ['cmd_1'], cmd_3: ['cmd_1'], cmd_4: ['cmd_2', 'cmd_3'] },
    ],
    ['type: chain\nsteps: {a: {run: x}, b: {run: x}}', { a: [], b: [] }],
  ])('%j', (text, edges) => {
    expect(edgesOf(text)).toEqual(edges);
  });

  test('a map of steps is ordered and named by its keys', () => {
    const loaded = workflowOf('steps: {z: {name: other, run: x}, a: {run: x, depends: z}}').steps;
    expect(loaded).toMatchObject([{ name: 'a', depends: ['z'] }, { name: 'z' }]);
  });

  refuses(steps, [
    [
      '{id: build, run: x}, {id: b, run: x, depends: biuld}',
      'step b depends on non-existent step biuld',
      'did you mean "build"?',
    ],
    ['{id: a, run: x}, {run: x, depends: " a"}', 'non-existent step'],
    ['{run: x, depends: {a: b}}', 'must be string or array'],
    ['{run: x, depends: [[a]]}', 'must be string or array'],
    ['{id: a, run: x, depends: a}', 'cyclic plan detected: a waits for a'],
  ]);
  refuses(
    (list) => `type: chain\n${steps(list)}`,
    [
      ['{run: x, depends: []}', "depends field is not allowed for DAGs with type 'chain'"],
      [
        '{action: router.route, with: {value: v, routes: {a: [b]}}}, {id: b, run: x}',
        "router steps require type 'graph'",
      ],
    ],
  );

  test('a cycle in a named workflow is one error, the same for validate and a run', () => {
    const text = `name: loop\n${steps('{run: x, depends: a}, {id: a, run: x, depends: b}, {id: b, run: x, depends: a}')}`;
    expect(problemsOf(text)).toMatchObject([{ message: 'cyclic plan detected: a waits for b, which waits for a' }]);
    expect(inspect(text).problems).toEqual(problemsOf(text));
  });
});

describe('routers', () => {
  const routing = (inputs: string) =>
    steps(`{id: r, action: router.route, with: {${inputs}}}, {id: a, name: A, run: x}`);

  test('a target gets an edge, one condition for each router, and lets its dependents run when skipped', () => {
    const loaded = workflowOf(
      steps(`{id: r, action: router.route, with: {value: v, routes: {"re:.*": [a], "re:x": [b], z: [a, a], "num:>1": [b]}}},
      {id: s, action: router.route, with: {value: w, routes: {true: [a]}}},
      {id: a, run: x, depends: r, preconditions: own, continue_on: failed}, {id: b, run: x}`),
    ).steps;
    expect(loaded[0].body.routes.map(({ pattern }) => pattern)).toEqual(['num:>1', 'z', 're:x', 're:.*']);
    expect(loaded[2]).toMatchObject({
      depends: ['r', 's'],
      continueOn: { skipped: true, failure: true },
      preconditions: [
        { kind: 'route', router: 'r', patterns: ['z', 're:.*'] },
        { kind: 'route', router: 's', patterns: ['true'] },
        { kind: 'command', text: 'own' },
      ],
    });
  });

  refuses(routing, [
    ['routes: {v: [A]}', 'with.value is required'],
    ['value: v', 'with.routes is required'],
    ['value: v, routes: {}', 'router step requires at least one route'],
    ['value: v, routes: {"": [A]}', 'route pattern cannot be empty'],
    ['value: v, routes: {v: []}', 'has no targets'],
    ['value: v, routes: {v: ~}', 'has no targets'],
    ['value: v, routes: {v: [""]}', 'has empty target'],
    ['value: v, routes: {v: [a]}', 'references non-existent step', 'write "A"'],
    ['value: v, routes: {"re:(": [A]}', 'regexp is invalid'],
    ['value: v, routes: {"num:x": [A]}', 'numeric comparison is invalid'],
    ['value: v, routes: {v: [r]}', 'cyclic plan detected'],
  ]);
});

describe('inferred edges', () => {
  const read = '"${steps.a.outputs.v}"';
  const reading = (fields: string) => steps(`{id: a, run: x, outputs: [{name: v}]}, {id: b, ${fields}}`);

  test.each([
    [`run: ${read}, depends: []`, 'run'],
    [`run: [x, ${read}]`, 'run[1]'],
    [`script: ${read}`, 'script'],
    [`action: log.write, with: {message: ${read}}`, 'with.message'],
    [`action: template.render, with: {template: t, data: {k: [${read}]}}`, 'with.data.k[0]'],
    [`run: x, env: {A: b, V: ${read}}`, 'env[1]'],
    [`run: x, working_dir: ${read}`, 'working_dir'],
    [`run: x, stdin: ${read}`, 'stdin'],
    [`run: x, stdout: {artifact: ${read}}`, 'stdout.artifact'],
    [`run: x, preconditions: ${read}`, 'preconditions[0].condition'],
    [`run: x, repeat_policy: {repeat: true, limit: ${read}}`, 'repeat_policy.limit'],
    [`output: {k: ${read}}`, 'output.k'],
    [`action: dag.run, with: {dag: c}, parallel: ${read}`, 'parallel'],
    [`action: human.task, with: {prompt: ${read}}`, 'with.prompt'],
    [`foreach: {items: ${read}, steps: [{run: x}]}`, 'foreach.items'],
    [`foreach: {items: [], steps: [{run: ${read}}]}`, 'foreach.steps[0].run'],
  ])('%s', (fields, path) => {
    expect(edgesOf(reading(fields)).b).toEqual(['a']);
    expect(inspect(reading(fields)).inferred.map(formatInferredEdge)).toEqual([`inferred: a -> b (steps[1].${path})`]);
  });

  test.each([
    "run: 'echo \\${steps.a.outputs.v}'",
    'run: "${a.stdout} ${a.output.v} ${steps.a.outputs.v.w} ${steps.none.outputs.v} ${steps.b.outputs.v}"',
    `run: x, description: ${read}`,
    `action: template.render, with: {template: ${read}}`,
    'run: x, preconditions: [{condition: "1", expected: "num:>${steps.a.outputs.v}"}]',
    `foreach: {items: [], key: ${read}, collect: {c: ${read}}, steps: [{run: x}]}`,
    `action: human.task, with: {prompt: p, form: {type: object, title: ${read}}}`,
  ])('none from %s', (fields) => {
    expect(edgesOf(reading(fields)).b).toEqual([]);
  });

  test('none when the producer is already upstream', () => {
    expect(edgesOf(steps(`{id: a, run: x}, {id: m, run: x, depends: a}, {id: b, run: ${read}, depends: m}`)).b).toEqual(
      ['m'],
    );
  });

  const loopOf = (body: string) => steps(`{foreach: {items: [], steps: [${body}]}}`);
  const circular = loopOf(`{id: a, run: x, depends: b}, {id: b, run: ${read}}`);

  test.each([
    ['graph', ''],
    ['chain', ''],
    ['agent', 'llm: {provider: local, model: m}\ntasks: [{name: t, description: d}]\n'],
  ])('between the steps of a loop body, in a workflow of type %s', (type, root) => {
    const { file, inferred } = inspect(`type: ${type}\n${root}${loopOf(`{id: b, run: ${read}}, {id: a, run: x}`)}`);
    expect(file.entry.steps[0].body.steps.map(({ depends }) => depends)).toEqual([['a'], []]);
    expect(inferred.map(formatInferredEdge)).toEqual(['inferred: a -> b (steps[0].foreach.steps[0].run)']);
  });

  test("a stored run's body keeps its written edges where inferred ones would close a cycle", () => {
    const [loop] = workflowOf(circular, { isStored: true }).steps;
    expect(loop.body.steps.map(({ depends }) => depends)).toEqual([['b'], []]);
  });

  refuses(String, [
    [steps(`{id: a, run: x, depends: b}, {id: b, run: ${read}}`), 'inferred dependency a -> b closes a cycle'],
    [`type: chain\n${steps(`{id: b, run: ${read}}, {id: a, run: x}`)}`, 'inferred dependency a -> b closes a cycle'],
    [circular, 'inferred dependency a -> b closes a cycle'],
  ]);
});

test('ancestry agrees with a plain search on random graphs', () => {
  const graph = fc.array(fc.array(fc.nat(), { maxLength: 2 }), { minLength: 1, maxLength: 90, size: 'max' });
  fc.assert(
    fc.property(graph, (picks) => {
      const last = picks.length - 1;
      const parents = picks.map((own, step) =>
        step === last ? [] : own.map((pick) => step + 1 + (pick % (last - step))),
      );
      const above: Set<number>[] = [];
      for (let step = last; step >= 0; step--)
        above[step] = new Set(parents[step].flatMap((one) => [one, ...above[one]]));
      const queries = picks.flatMap((_, step) => picks.map((__, ancestor) => ({ step, ancestor })));
      const found = whichAreUpstream(queries, parents, orderSteps(parents).order);
      expect(queries.filter((one) => found.has(one) !== above[one.step].has(one.ancestor))).toEqual([]);
    }),
    { seed: 11, numRuns: 40 },
  );
});
