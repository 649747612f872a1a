import { describe, expect, test } from 'vitest';
import { inspect, messagesOf, refuses, stepOf, withStep, workflowOf } from '../load.fixture.ts';

describe('an old step loads as its new spelling does', () => {
  test.each([
    ['command: a b', 'run: a b'],
    ['command: [a, b]', 'run: [a, b]'],
    ['command: "a\\nb"', 'run: "a\\nb"'],
    ['type: shell, command: a', 'run: a'],
    [
      'command: a, shell: nix-shell, shell_args: [-v], shell_packages: [jq]',
      'run: a, with: {shell: nix-shell, shell_args: [-v], shell_packages: [jq]}',
    ],
    ['exec: {command: a, args: [b]}', 'action: exec, with: {command: a, args: [b]}'],
    ['call: c, params: {a: 1}', 'action: dag.run, with: {dag: c, params: {a: 1}}'],
    ['type: subworkflow, call: c, parallel: [a]', 'action: dag.run, with: {dag: c}, parallel: [a]'],
    ['type: dag_enqueue, call: c, with: {queue: q}', 'action: dag.enqueue, with: {dag: c, queue: q}'],
    ['type: noop', 'action: noop'],
    ['type: log, config: {message: m}', 'action: log.write, with: {message: m}'],
    ['type: outputs, with: {values: {a: 1}}', 'action: outputs.write, with: {values: {a: 1}}'],
    ['type: file, command: read, with: {path: p}', 'action: file.read, with: {path: p}'],
    ['type: git, command: worktree.add', 'action: git.worktree.add'],
    [
      'type: http, command: POST http://localhost/a, script: \'{"body":"b"}\', config: {silent: true}',
      'action: http.request, with: {method: POST, url: http://localhost/a, body: b, silent: true}',
    ],
    ['type: jq, command: .a, script: "{}"', 'action: jq.filter, with: {filter: .a, data: "{}"}'],
    ['type: template, script: t, with: {data: {a: 1}}', 'action: template.render, with: {template: t, data: {a: 1}}'],
    [
      'type: harness, command: p, script: s, with: {provider: codex}',
      'action: harness.run, with: {provider: codex, prompt: p, stdin: s}',
    ],
    [
      'type: chat, llm: {provider: local, model: m}, messages: [{role: user, content: c}]',
      'action: chat.completion, with: {provider: local, model: m, messages: [{role: user, content: c}]}',
    ],
    ['type: foreach, foreach: {items: [], steps: [{run: a}]}', 'foreach: {items: [], steps: [{run: a}]}'],
  ])('%s', (old, current) => {
    expect(stepOf(old)).toEqual(stepOf(current));
  });

  test('a router, and a step that is a string', () => {
    expect(workflowOf('steps: [{type: router, value: v, routes: {v: [cmd_2]}}, echo]')).toEqual(
      workflowOf('steps: [{action: router.route, with: {value: v, routes: {v: [cmd_2]}}}, {run: echo}]'),
    );
  });

  test('script is a trimmed script, which command can interpret', () => {
    expect(stepOf('script: " a "')).toMatchObject({ name: 'script_1', body: { form: 'script', texts: ['a'] } });
    expect(stepOf('command: python3 -u, script: a').body).toMatchObject({
      interpreter: ['python3', '-u'],
      texts: ['a'],
    });
  });
});

describe('warnings', () => {
  test.each([
    [withStep('command: a'), 'steps[0].command is deprecated; use run'],
    ['steps: [[a]]', 'steps[0][0] string shorthand is deprecated; use run'],
    ['handler_on: {exit: {script: a}}\nsteps: [{run: a}]', 'handler_on.exit.script is deprecated; use run'],
    [
      'steps: [{run: a}]\n---\nname: c\nsteps: [{call: c}]',
      'document[1].steps[0].call is deprecated; use action: dag.run with with.dag',
    ],
    [withStep('foreach: {items: [], steps: [{script: a}]}'), 'steps[0].foreach.steps[0].script is deprecated; use run'],
    [withStep('command: a, shell: sh'), 'steps[0].shell is deprecated; use run with with.shell'],
    [withStep('exec: {command: a}'), 'steps[0].exec is deprecated; use action: exec'],
    [withStep('call: c, params: a'), 'steps[0].params is deprecated; use action: dag.run with with.params'],
    [withStep('type: noop'), 'steps[0].type is deprecated; use action'],
    [withStep('type: log, config: {message: m}'), 'steps[0].config is deprecated; use with'],
    [withStep('type: log, with: {message: m}'), 'steps[0].with is deprecated; use action with with'],
    [
      'steps: [{type: router, value: v, routes: {v: [b]}}, {id: b, run: b}]',
      'steps[0].value is deprecated; use action: router.route with with.value',
    ],
    [
      withStep('type: chat, messages: [{role: user, content: c}]'),
      'steps[0].messages is deprecated; use action: chat.completion',
    ],
    ['step_types: {}\nsteps: [{run: a}]', 'step_types is deprecated; use actions'],
  ])('%j', (text, warning) => {
    const { problems, warnings } = inspect(text);
    expect(problems).toEqual([]);
    expect(messagesOf(warnings).split('\n')).toContain(`Deprecated DAG syntax: ${warning}`);
  });

  test('there is one for each use, and none for the new spelling', () => {
    expect(inspect('steps: [{command: a, script: b}, {command: a}, {run: a}]').warnings).toHaveLength(3);
  });
});

describe('faults', () => {
  const old = 'call command config exec llm messages params routes script shell shell_args shell_packages type value';
  refuses(withStep, [
    ...old.split(' ').flatMap((key) => [
      [`run: a, ${key}: ~`, `run cannot be used together with ${key}`],
      [`action: noop, ${key}: ~`, `action cannot be used together with ${key}`],
    ]),
    ['type: log, with: {}, config: {}', 'fields "with" and "config" cannot be used together'],
    ['exec: {command: a}, shell: sh', 'exec cannot be used together with shell'],
    ['type: htp', 'unknown action "htp"', 'did you mean "http"?'],
    ['type: file', 'needs its operation in command'],
    ['type: file, command: shred', 'unknown action "file.shred"'],
    ['type: noop, command: a', 'does not support the command field'],
    ['type: http, command: GET http://localhost, script: a', 'must be a JSON object'],
    ['command: [a, b], script: c', 'script cannot be used with a list of commands'],
  ]);
  refuses(
    (step) => `harness: {provider: claude}\n${withStep(step)}`,
    [['command: fix it', 'a DAG-level harness: block no longer sets the step type']],
  );
});
