import { describe, expect, test } from 'vitest';
import { refuses, stepOf, withStep, workflowOf } from '../load.fixture.ts';

const onRun = (fields: string) => withStep(`run: x, ${fields}`);

function loads(prefix: string, part: string, rows: readonly (readonly [string, unknown])[]) {
  test.each(rows)('loads %j', (fields, expected) => {
    expect(stepOf(prefix + fields)).toMatchObject({ [part]: expected });
  });
}

describe('what a step does', () => {
  loads('', 'body', [
    ['run: " a | b "', { kind: 'run', form: 'commands', texts: ['a | b'] }],
    ['run: " a\\n"', { form: 'script', texts: [' a\n'] }],
    [
      'run: [a, " ", 1.50, true, {echo note: done}]',
      { form: 'commands', texts: ['a', '1.50', 'true', 'echo note: done'] },
    ],
    [
      'run: a, with: {shell: nix-shell -v, shell_args: [--impure], shell_packages: [jq]}',
      { shell: { words: ['nix-shell', '-v', '--impure'], packages: ['jq'] } },
    ],
    [
      'action: exec, with: {command: my tool, args: [a b, 2, false]}',
      { kind: 'exec', command: 'my tool', args: ['a b', '2', 'false'] },
    ],
    ['action: log.write, with: {message: hi}', { kind: 'action', action: 'log.write', inputs: { message: 'hi' } }],
    ['output: {a: 1, b: {from: file, path: p}}', { kind: 'action', action: 'noop' }],
  ]);

  test('an action returns its inputs with what it inherits', () => {
    const { steps } = workflowOf(
      `harness: {provider: claude, model: m}\n${withStep('action: harness.run, with: {prompt: p}')}`,
    );
    expect(steps[0].body.inputs).toMatchObject({ provider: 'claude', model: 'm', prompt: 'p' });
  });

  refuses(withStep, [
    ['id: a', 'step command is required'],
    ['output: {a: {from: stdout}}', 'step command is required'],
    ['run: a, action: noop', 'run cannot be used together with action'],
    ...['{a: b}', '5', 'true', '~'].map((run) => [`run: ${run}`, 'run must be a string or array']),
    ...['" "', '[]', '["", " "]'].map((run) => [`run: ${run}`, 'step command is empty']),
    ...['[a]', '{a: b, c: d}', '{a: [b]}'].map((entry) => [
      `run: [${entry}]`,
      'command array elements must be strings',
    ]),
    ['run: ["a\\nb"]', 'line break'],
    ['run: a, with: {cwd: x}', 'run only supports shell, shell_args, and shell_packages in with'],
    ['run: a, with: {shell_args: [-x]}', 'with.shell_args requires with.shell'],
    ['run: a, with: {shell: direct}', 'shell "direct" cannot be used with run'],
    ['action: noop, with: [a]', 'with must be an object'],
    ['action: 5', 'action must be a string'],
    ['action: " "', 'action is required'],
    ['action: harness.rnu', 'unknown action "harness.rnu"', 'did you mean "harness.run"?'],
    ['action: git.worktree.prune', 'unknown action "git.worktree.prune"'],
    ['action: a@', 'versioned action references must use'],
    ['action: exec', 'with.command is required'],
    ['action: exec, with: {command: " "}', 'with.command must be a non-empty string'],
    ['action: exec, with: {command: a, shell: b}', 'exec does not support with.shell'],
    ['action: exec, with: {command: a, args: [[b]]}', 'exec args must be strings or primitive values'],
    ['action: noop, with: {a: b}', 'noop does not accept with'],
    ['action: noop, stdin: f', 'stdin is not supported'],
  ]);
  refuses((root) => `${root}\n${withStep('run: a')}`, [['shell: direct', 'shell "direct" cannot be used with run']]);
  refuses(onRun, [
    ['timeout_sec: -1', 'timeout_sec must be >= 0'],
    ['signal_on_stop: SIGNOPE', 'invalid signal'],
    ['log_output: both', 'invalid log_output value'],
    ['executor: http', 'has invalid keys: executor', '"executor" has been removed'],
    ['dir: x', 'use "working_dir"'],
    ['continueOn: failed', 'use snake_case keys (continueOn -> continue_on)'],
    ['worker_selector: {os: mac}', 'requires action: dag.run or dag.enqueue'],
  ]);
});

describe('preconditions', () => {
  loads('run: x, preconditions: ', 'preconditions', [
    ['test -f a', [{ kind: 'command', text: 'test -f a', negate: false }]],
    ['[]', []],
    ['[{condition: $A, expected: "num:>= 2", negate: true}]', [{ kind: 'value', expected: 'num:>= 2', negate: true }]],
    ['[a, {eval: $(date), expected: "re:^M"}]', [{ kind: 'command' }, { kind: 'eval', text: '$(date)' }]],
  ]);
  refuses(
    (written) => onRun(`preconditions: ${written}`),
    [
      ['{condition: a}', 'precondition must be a string or an array of strings'],
      ...['[5]', '[" "]', '[{condition: ""}]', '[{eval: 1, expected: a}]', '[{condition: a, expected: true}]'].map(
        (written) => [written, 'precondition value must be a string'],
      ),
      ['[{condition: a, eval: b, expected: c}]', 'only one of condition or eval is allowed'],
      ['[{expected: c}]', 'condition or eval is required'],
      ['[{eval: a}]', 'expected is required when eval is set'],
      ['[{condition: a, negate: "yes"}]', 'precondition negate must be a boolean'],
      ['[{command: a}]', 'precondition has invalid key: command'],
      ['[{condition: a, expected: "re:"}]', 'regexp is empty'],
      ['[{condition: a, expected: "re:("}]', 'regexp is invalid'],
      ['[{condition: a, expected: "num:=1"}]', 'numeric comparison is invalid'],
    ],
  );
});

describe('policies', () => {
  loads('run: x, continue_on: ', 'continueOn', [
    ['failed', { failure: true, skipped: false }],
    ['skipped', { failure: false, skipped: true }],
    ['{failed: true, mark_success: true}', { failure: true, markSuccess: true }],
    ['{exit_code: 3, output: warn}', { failure: false, exitCodes: [3], output: ['warn'] }],
  ]);
  loads('run: x, retry_policy: ', 'retry', [
    ['{limit: "3", interval_sec: $N}', { limit: 3, intervalSec: '$N', backoff: 1, exitCodes: [] }],
    [
      '{limit: 1, interval_sec: 0, backoff: true, max_interval_sec: 9, exit_code: [2]}',
      { backoff: 2, maxIntervalSec: 9, exitCodes: [2] },
    ],
    ['{limit: 1, interval_sec: 0, backoff: 0}', { backoff: 1 }],
  ]);
  loads('run: x, repeat_policy: ', 'repeat', [
    ['{repeat: true}', { mode: 'while', condition: undefined, limit: undefined, intervalSec: 0, onLimit: 'succeed' }],
    ['{repeat: until, limit: "${params.n}"}', { mode: 'until', limit: '${params.n}' }],
    ['{condition: a, expected: b}', { mode: 'until', condition: { kind: 'value', text: 'a', expected: 'b' } }],
    ['{repeat: true, condition: a, expected: b}', { mode: 'while' }],
    ['{repeat: false, condition: a}', { mode: 'while', condition: { kind: 'command' } }],
    ['{exit_code: [1]}', { mode: 'while', exitCodes: [1] }],
    ['{repeat: until, condition: a, limit: 2, on_limit: fail}', { onLimit: 'fail' }],
    ['{limit: 3}', undefined],
  ]);
  refuses(onRun, [
    ['continue_on: always', "expected 'skipped' or 'failed'"],
    ['continue_on: {failures: true}', 'continue_on: unknown key', 'did you mean "failure"?'],
    ['continue_on: {output: "re:("}', 'regexp is invalid'],
    ['retry_policy: {interval_sec: 1}', 'limit is required when retry_policy is specified'],
    ['retry_policy: {limit: 1}', 'interval_sec is required when retry_policy is specified'],
    ['retry_policy: {limit: many, interval_sec: 1}', 'limit must be an integer from 0, or a reference'],
    ['retry_policy: {limit: 1, interval_sec: 1, backoff: 0.5}', 'must be greater than 1.0'],
    ['repeat_policy: {repeat: forever}', 'invalid value for repeat'],
    ['repeat_policy: {repeat: 3}', 'invalid value for repeat'],
    ['repeat_policy: {repeat: until, expected: a}', 'expected needs a condition'],
    ['repeat_policy: {condition: a, expected: "num:a"}', 'numeric comparison is invalid'],
    ['repeat_policy: {on_limit: stop}', 'invalid on_limit value'],
    ...['repeat: while, condition: a, limit: 1', 'repeat: until, limit: 1', 'repeat: until, condition: a'].map(
      (rest) => [`repeat_policy: {on_limit: fail, ${rest}}`, 'on_limit: fail requires'],
    ),
  ]);
});

describe('outputs', () => {
  const fields = (entries: object) => new Map(Object.entries(entries));
  loads('id: a, run: x, ', 'output', [
    ['output: $ROWS', { variable: 'ROWS' }],
    ['outputs: [{name: n}, {name: h, type: json}]', { declared: [{ name: 'n', type: 'string' }, { type: 'json' }] }],
    [
      'output: {a: {b: 1}, c: {value: {from: me}}, d: {from: stderr}, e: {from: file, path: p, decode: yaml, select: .k}}',
      {
        fields: fields({
          a: { from: 'literal', value: { b: 1 } },
          c: { from: 'literal', value: { from: 'me' } },
          d: { from: 'stderr', decode: 'text' },
          e: { from: 'file', path: 'p', decode: 'yaml', select: '.k' },
        }),
      },
    ],
    ['stdout: {outputs: n}', { fromStdout: { fields: fields({ n: { from: 'stdout', decode: 'text' } }) } }],
    [
      'stdout: {outputs: {field: n, select: .a}}',
      { fromStdout: { fields: fields({ n: { from: 'stdout', decode: 'json', select: '.a' } }) } },
    ],
    ['stdout: {outputs: {decode: yaml}}', { fromStdout: { spread: { decode: 'yaml' } } }],
    [
      'stdout: {outputs: {fields: {a: 1, b: {select: .b}}}}',
      {
        fromStdout: {
          fields: fields({ a: { from: 'literal', value: 1 }, b: { from: 'stdout', decode: 'json', select: '.b' } }),
        },
      },
    ],
    ['output_schema: {type: object}', { schema: { type: 'object' } }],
  ]);

  test('streams go to files and artifacts', () => {
    expect(stepOf('run: x, stdout: {artifact: ./a//b.md}, stderr: e.log')).toMatchObject({
      stdout: { artifact: 'a/b.md' },
      stderr: { path: 'e.log' },
    });
  });

  refuses(onRun, [['outputs: [{name: n}]', 'a step with outputs must define id']]);
  refuses(
    (written) => onRun(`id: a, ${written}`),
    [
      ...['~', '[]', 'n'].map((outputs) => [`outputs: ${outputs}`, 'outputs must be a non-empty sequence']),
      ['outputs: [n]', 'item must be an object'],
      ['outputs: [{type: json}]', 'name is required'],
      ['outputs: [{name: a-b}]', 'name must match'],
      ['outputs: [{name: n}, {name: n}]', 'duplicate output name'],
      ['outputs: [{name: n, kind: json}]', 'unknown field'],
      ['outputs: [{name: n, type: int}]', 'type must be "string" or "json"'],
      ['output: [a]', 'output must be a string or an object'],
      ['output: A=B', 'cannot be the name of a variable'],
      ['output: {a: {value: 1, from: stdout}}', 'value and from cannot be used together'],
      ['output: {a: {from: file}}', 'path is required when from is file'],
      ['output: {a: {from: stdout, path: p}}', 'path is only valid when from is file'],
      ['output: {a: {from: stdout, select: .a}}', 'select requires decode'],
      ['output: {a: {from: stdout, format: json}}', 'unknown field'],
      ['output: {a: {from: pipe}}', 'stdout, stderr, file'],
      ['output: {a: {decode: json}}', 'either value or from'],
      ['stdout: {outputs: {fields: {a: 1}, field: b}}', 'fields cannot be used with field'],
      ['stdout: {outputs: {decode: text}}', 'stdout.outputs needs field'],
      ['stdout: {outputs: {fields: {a: {from: stderr}}}}', 'can only read stdout'],
      ['output_schema: {type: string}', 'must resolve to an object schema'],
      ['output_schema: {type: object, required: 5}', 'invalid JSON Schema'],
      ['stdout: f, stderr: f', 'cannot point to the same file'],
      ['stdout: {artifact: f}, stderr: {artifact: ./f}', 'cannot point to the same file'],
      ['stdout: [f]', 'must be a string path or an object'],
      ['stdout: {}', 'object must not be empty'],
      ['stderr: {path: f}', 'object supports only artifact'],
      ['stderr: {outputs: n}', 'stderr.outputs is not supported'],
      ['stdout: {artifact: ~/f}', 'artifact path must be relative'],
      ['stdout: {artifact: ../f}', 'must not contain parent directory segments'],
      ['stdout: {artifact: .}', 'must name a file'],
    ],
  );
});

describe('child workflows', () => {
  const child = 'action: dag.run, with: {dag: c}';
  loads('', 'body', [
    [
      'action: dag.enqueue, with: {dag: c, params: a=1, queue: q}',
      { mode: 'enqueue', workflow: 'c', params: 'a=1', queue: 'q' },
    ],
    [`${child}, parallel: $LIST`, { mode: 'run', parallel: { items: '$LIST', maxConcurrent: 10 } }],
    [
      `${child}, parallel: {items: [a, 1, {k: v}], max_concurrent: 2}`,
      { parallel: { items: ['a', 1, { k: 'v' }], maxConcurrent: 2 } },
    ],
    [`${child}, pass_env: true`, { passEnv: true }],
    [`${child}, pass_env: [A, A]`, { passEnv: ['A'] }],
  ]);
  refuses(withStep, [
    ['action: dag.run', 'with.dag is required'],
    ['action: dag.run, with: {dag: c, queue: q}', 'dag.run does not support with.queue'],
    ['action: dag.enqueue, with: {dag: c, wait: true}', 'dag.enqueue does not support with.wait'],
    ['action: dag.enqueue, with: {dag: c}, pass_env: true', 'pass_env requires action: dag.run, not dag.enqueue'],
    ['run: x, parallel: [a]', 'parallel currently requires action: dag.run or dag.enqueue'],
  ]);
  refuses(
    (fields) => `secrets: [{name: KEY, provider: env, key: K}]\n${withStep(`${child}, ${fields}`)}`,
    [
      ['parallel: 5', 'parallel must be string, array, or object'],
      ...['[]', '""', '{max_concurrent: 2}'].map((empty) => [
        `parallel: ${empty}`,
        'parallel must have either items array or variable reference',
      ]),
      ['parallel: {items: 5}', 'parallel.items must be string or array'],
      ['parallel: {items: [a], limit: 2}', 'unknown parallel field'],
      ['parallel: {items: [a], max_concurrent: "2"}', 'parallel.max_concurrent must be an integer'],
      ...[0, 1001].map((n) => [
        `parallel: {items: [a], max_concurrent: ${n}}`,
        'max_concurrent must be an integer from 1 through 1000',
      ]),
      ['parallel: [[a]]', 'parallel items must be strings, numbers, or objects'],
      ['parallel: [{a: [b]}]', 'parameter values must be strings, numbers, or booleans'],
      ['pass_env: [KEY]', 'cannot send the secret "KEY"'],
      ['pass_env: [DAG_RUN_ID]', 'reserved'],
      ['pass_env: [_DAGU_X]', 'reserved'],
      ['pass_env: [a-b]', 'invalid environment variable name'],
    ],
  );
});

describe('foreach', () => {
  const body = 'steps: [{run: x}]';

  test('its body is a graph, even in a chain, with names of its own', () => {
    const { steps } = workflowOf(`
type: chain
steps:
  - run: x
  - foreach: {items: [1, {a: b}], as: row, key: k, collect: {n: v}, steps: [{run: x}, {id: b, run: x}, {run: x, depends: b}]}`);
    expect(steps[1].body).toMatchObject({
      items: [1, { a: 'b' }],
      as: 'row',
      key: 'k',
      maxConcurrent: 10,
      collect: new Map([['n', 'v']]),
      steps: [{ name: 'cmd_2' }, { name: 'b', depends: [] }, { name: 'cmd_3', depends: ['b'] }],
    });
  });

  refuses(
    (fields) => `steps:\n  - {id: top, name: Top, run: x}\n  - {foreach: ${fields}}`,
    [
      ['[a]', 'foreach must be an object'],
      [`{${body}}`, 'foreach.items is required'],
      [`{items: 5, ${body}}`, 'must be string or array'],
      ['{items: []}', 'foreach.steps must contain at least one step'],
      ['{items: [], steps: []}', 'foreach.steps must contain at least one step'],
      ['{items: [], steps: [echo]}', 'must be an object'],
      [`{items: [], as: a-b, ${body}}`, 'foreach.as must match'],
      [`{items: [], as: index, ${body}}`, 'is reserved'],
      [`{items: [], key: 5, ${body}}`, 'foreach.key must be a string'],
      [`{items: [], max_concurrent: 0, ${body}}`, 'max_concurrent must be an integer'],
      [`{items: [], collect: [a], ${body}}`, 'foreach.collect must'],
      [`{items: [], collect: {a-b: c}, ${body}}`, 'foreach.collect must'],
      [`{items: [], collect: {a: 1}, ${body}}`, 'must be a string'],
      [`{items: [], each: a, ${body}}`, 'unknown foreach field'],
      [`{items: [], ${body}}, run: x`, 'foreach cannot be combined with run'],
      ['{items: [], steps: [{id: top, run: x}]}', 'collides with a visible step'],
      ['{items: [], steps: [{foreach: {items: [], steps: [{name: Top, run: x}]}}]}', 'collides with a visible step'],
      ['{items: [], steps: [{run: x, depends: top}]}', 'body dependencies must stay inside foreach.steps'],
      ['{items: [], steps: [{id: a, run: x, depends: a}]}', 'cyclic plan detected'],
      ['{items: [], steps: [{id: a, run: x}]}}\n  - {run: x, depends: a', 'depends on non-existent step a'],
      [
        '{items: [], steps: [{id: t, action: human.task, with: {prompt: p}}]}',
        'human.task cannot be used inside foreach.steps',
      ],
      ['{items: [], steps: [{run: x, approval: {}}]}', 'approval cannot be used inside foreach.steps'],
    ],
  );
});
