import { describe, expect, test } from 'vitest';
import { inspect, messagesOf, problemsOf, refuses, withRoot, workflowOf } from '../load.fixture.ts';

const definitions = `
defaults: {env: {FROM: defaults}, timeout_sec: 1}
actions:
  site.ping:
    description: Pings a site.
    input_schema:
      type: object
      required: [host]
      additionalProperties: false
      properties:
        host: {type: string, pattern: "^[a-z]+$"}
        count: {type: integer, default: 3}
        mode: {$ref: "#/$defs/mode"}
        ports: {type: array, items: {type: integer}, default: [80]}
      $defs: {mode: {enum: [fast, slow]}}
    output_schema: {type: object}
    template:
      action: exec
      with: {command: ping, args: ["{{ .input.host | upper }}", {$input: count}, {$input: ports.0}, 1.10]}
      env: {FROM: template}
      timeout_sec: 2
      signal_on_stop: SIGINT
  home.ping:
    input_schema: {type: object}
    template: {action: site.ping, with: {host: home}}
  show:
    input_schema: {type: object}
    template: {run: "echo {{ json .input.v }}"}
`;
const calling = (step: string) => `${definitions}steps:\n  - {${step}}`;
const pinging = (inputs: string) => calling(`action: site.ping, with: {${inputs}}`);

describe('a call', () => {
  test('becomes the template, under its own fields and over the defaults', () => {
    const [step] = workflowOf(calling('action: site.ping, with: {host: web}, env: {FROM: call}, timeout_sec: 3')).steps;
    expect(step).toMatchObject({
      name: 'site.ping_1',
      description: 'Pings a site.',
      body: { kind: 'exec', args: ['WEB', '3', '80', '1.10'] },
      env: [{ value: 'defaults' }, { value: 'template' }, { value: 'call' }],
      timeoutSec: 3,
      signalOnStop: 'SIGINT',
      output: { schema: { type: 'object' } },
    });
  });

  test('may lead to another', () => {
    expect(workflowOf(calling('action: home.ping')).steps[0]).toMatchObject({
      name: 'home.ping_1',
      body: { command: 'ping' },
    });
  });

  test('can hash', () => {
    const text =
      'actions: {a: {input_schema: {type: object}, template: {run: \'{{ sha256sum "x" }}\'}}}\nsteps: [{action: a}]';
    expect(workflowOf(text).steps[0].body.texts).toEqual([
      '2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881',
    ]);
  });

  test('does not render its inputs', () => {
    expect(workflowOf(calling('action: show, with: {v: "{{ .x }}"}')).steps[0].body.texts).toEqual(['echo "{{ .x }}"']);
  });

  test('does not write defaults into a map that an alias shares', () => {
    const text = `${definitions}steps:\n  - {action: site.ping, with: &in {host: web}}\n  - {run: x, env: *in}`;
    expect(workflowOf(text).steps[1].env.map(({ name }) => name)).toEqual(['FROM', 'host']);
  });

  test.each([
    'host: "web-${params.n}"',
    'host: "`hostname`"',
    'host: a, count: $N',
    'host: a, mode: "${params.mode}"',
    'host: a, ports: [1, "${PORT}"]',
  ])('may hold a run-time value: %s', (inputs) => {
    expect(problemsOf(pinging(inputs))).toEqual([]);
  });

  refuses(
    pinging,
    [
      '',
      'host: A1',
      'host: a, extra: 1',
      'host: a, count: "1$N"',
      'host: a, mode: "x${params.mode}"',
      'host: $H, count: many',
      'host: a, ports: [$P, x]',
      'host: a, ports: $P',
    ].map((inputs) => [inputs, 'invalid "site.ping" input']),
  );
  refuses(calling, [
    ['action: show', 'map has no entry for key'],
    ['action: site.ping, with: {host: a, ports: []}', 'unknown input path "ports.0"'],
    ['action: home.ping, working_dir: x', 'field "working_dir" is not allowed'],
    ['action: home.ping, parallel: [a]', 'field "parallel" is not allowed'],
    ['action: site.pong', 'did you mean "site.ping"?'],
  ]);

  test('sees only the definitions of its own document', () => {
    const text = `${calling('run: x')}\n---\nname: c\nsteps: [{action: home.ping}]`;
    expect(messagesOf(problemsOf(text))).toBe('unknown action "home.ping"');
  });

  test('is blamed for a faulty step, which names the action', () => {
    const text =
      'actions: {a: {input_schema: {type: object}, template: {run: x, timeout_sec: -1}}}\nsteps:\n  - action: a';
    expect(problemsOf(text)).toMatchObject([{ line: 3, message: expect.stringContaining('custom action "a"') }]);
  });
});

describe('a definition', () => {
  const schema = 'input_schema: {type: object}';
  refuses(
    (written) => withRoot(`actions: {${written}}`),
    [
      [`1a: {${schema}, template: {run: x}}`, 'custom action names must match'],
      ...['exec', 'log.write', 'ssh.run'].map((name) => [
        `${name}: {${schema}, template: {run: x}}`,
        'conflicts with a builtin action',
      ]),
      ['a: {template: {run: x}}', 'input_schema is required'],
      ['a: {input_schema: {type: string}, template: {run: x}}', 'must resolve to an object schema'],
      [`a: {${schema}}`, 'template is required'],
      [`a: {${schema}, template: {run: x, action: noop}}`, 'must define exactly one of run or action'],
      [`a: {${schema}, template: {env: {A: b}}}`, 'must define exactly one of run or action'],
      [`a: {${schema}, template: {run: x, shell: sh}}`, 'template contains deprecated execution keys'],
      [`a: {${schema}, type: shell, template: {run: x}}`, 'type is not supported for actions'],
    ],
  );
  refuses(String, [
    [
      `actions: {a: {${schema}, template: {action: b}}, b: {${schema}, template: {action: a}}}\nsteps: [{action: a}]`,
      'recursive custom action reference: a -> b -> a',
    ],
  ]);

  test('that is faulty is the only problem, however often it is called', () => {
    expect(problemsOf('actions: {a: {template: {run: x}}}\nsteps: [{action: a}, {action: a}]')).toHaveLength(1);
  });

  test('has its schema compiled by validate even when nothing calls it', () => {
    const text = withRoot('actions: {a: {input_schema: {type: object, required: 5}, template: {run: x}}}');
    expect(messagesOf(inspect(text).problems)).toContain('invalid JSON Schema');
  });
});

describe('step_types', () => {
  const greet = 'greet: {type: command, input_schema: {type: object}, template: {command: "echo {{ .input.who }}"}}';

  test('are called by type, with config or with', () => {
    const { steps } = workflowOf(
      `step_types: {${greet}}\nsteps: [{type: greet, config: {who: a}}, {type: greet, with: {who: b}}]`,
    );
    expect(steps).toMatchObject([{ name: 'greet_1', body: { texts: ['echo a'] } }, { body: { texts: ['echo b'] } }]);
  });

  refuses(withRoot, [
    [`step_types: {${greet.replace('greet', 'a.b')}}`, 'names must match'],
    [`step_types: {${greet.replace('greet', 'http')}}`, 'conflicts with a builtin action'],
    [`step_types: {${greet.replace('type: command, ', '')}}`, 'type is required'],
    [`step_types: {${greet.replace('type: command', 'type: magic')}}`, 'unknown builtin step type "magic"'],
    [`step_types: {${greet.replace('{command:', '{type: shell, command:')}}`, 'template.type is not allowed'],
    [
      `step_types: {${greet}}\nactions: {greet: {input_schema: {type: object}, template: {run: x}}}`,
      'duplicate custom action',
    ],
  ]);
  refuses(
    (step) => `step_types: {${greet}}\nsteps: [${step}]`,
    [['{type: greet, command: x}', 'field "command" is not allowed']],
  );
});
