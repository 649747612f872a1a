import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { scenarios } from '../support/scenarios.ts';

const exclusive = 'mkdir <root>/lock && sleep 0.1 && rmdir <root>/lock';

describe('dependencies and final status', () => {
  scenarios([
    [
      'a failure aborts what follows it and no other branch',
      `steps:
  - {id: a, run: exit 3}
  - {id: b, depends: a, run: say b}
  - {id: c, depends: b, run: say c}
  - {id: d, run: sleep 0.2; say d}`,
      {
        status: 'failed',
        steps: { a: 'failed', b: 'aborted', c: 'aborted', d: 'succeeded' },
        said: ['d'],
        error: 'exit status 3',
        check: (_, { stderr }) => expect(stderr).toContain('"b" aborted: upstream failed'),
      },
    ],
    [
      'a skip cascades, and a run of skipped steps succeeds',
      `steps:
  - {id: a, preconditions: "false", run: say a}
  - {id: b, depends: a, run: say b}`,
      { steps: { a: 'skipped', b: 'skipped' }, said: [], error: 'upstream skipped' },
    ],
    [
      'the first dependency to object decides',
      `steps:
  - {id: skip, preconditions: "false", run: say no}
  - {id: fail, run: "false"}
  - {id: one, depends: [skip, fail], run: say no}
  - {id: two, depends: [fail, skip], run: say no}`,
      { status: 'failed', steps: { one: 'skipped', two: 'aborted' } },
    ],
    [
      'a chain waits for every member of a group',
      `type: chain
steps:
  - run: say first
  - - run: sleep 0.2; say middle
    - run: say middle
  - run: say last`,
      { said: ['first', 'middle', 'middle', 'last'] },
    ],
    [
      'max_active_steps holds a slot through retries, and steps start in file order',
      `max_active_steps: 1
steps:
  - {id: a, run: "say a; test -e <root>/once || { touch <root>/once; false; }", retry_policy: {limit: 1, interval_sec: 0}}
  - {id: b, run: "${exclusive}; say b"}
  - {id: c, run: "${exclusive}; say c"}`,
      { said: ['a', 'a', 'b', 'c'] },
    ],
    [
      'steps with no edge between them overlap',
      `steps:
  - run: touch <root>/a; until test -e <root>/b; do sleep 0.02; done
  - run: touch <root>/b; until test -e <root>/a; do sleep 0.02; done`,
      {},
    ],
    [
      'death by a signal is exit code -1',
      `steps:
  - {id: a, run: "kill -9 $$", continue_on: failed}
  - {depends: a, run: "say \${a.exit_code}"}`,
      { status: 'partially_succeeded', exit: 1, said: ['-1'] },
    ],
    [
      "a step's error has the tail of its stderr",
      'steps: [{run: "echo went wrong >&2; exit 2"}]',
      { status: 'failed', error: 'went wrong' },
    ],
    [
      'a program that is not there fails with exit code 1',
      `steps:
  - {id: a, action: exec, with: {command: no-such-program}, continue_on: {exit_code: 1}}
  - {depends: a, run: say on}`,
      { status: 'partially_succeeded', exit: 1, said: ['on'], error: 'no-such-program' },
    ],
  ]);
});

describe('continue_on', () => {
  const then = (rule, run = 'echo disk is full; exit 4') => `steps:
  - {id: a, run: "${run}", continue_on: ${rule}}
  - {id: b, depends: a, run: say b}`;
  const tolerated = { status: 'partially_succeeded', exit: 1, steps: { a: 'failed', b: 'succeeded' } };
  const fatal = { status: 'failed', steps: { a: 'failed', b: 'aborted' } };
  scenarios([
    ['failure', then('{failure: true}'), tolerated],
    ['a listed exit code', then('{exit_code: [3, 4]}'), tolerated],
    ['another exit code', then('{exit_code: 3}'), fatal],
    ['text in stdout', then('{output: is full}'), tolerated],
    ['a pattern in stdout', then('{output: ["re:^disk.*l$"]}'), tolerated],
    ['text in stderr does not count', then('{output: oops}', 'echo oops >&2; exit 4'), fatal],
    ['unless the logs are merged', `log_output: merged\n${then('{output: oops}', 'echo oops >&2; exit 4')}`, tolerated],
    ['mark_success', then('{failure: true, mark_success: true}'), { steps: { a: 'succeeded' }, said: ['b'] }],
    ['mark_success alone', then('{mark_success: true}'), fatal],
    [
      'a tolerated failure with no success beside it fails the run',
      'steps: [{run: "false", continue_on: failed}]',
      { status: 'failed' },
    ],
    [
      'skipped',
      `steps:
  - {id: a, preconditions: "false", run: say a, continue_on: skipped}
  - {depends: a, run: say b}`,
      { said: ['b'] },
    ],
    [
      'a failed step still sets its output variable',
      `steps:
  - {id: a, run: echo half; false, output: PART, continue_on: failed}
  - {depends: a, run: say $PART}`,
      { status: 'partially_succeeded', exit: 1, said: ['half'] },
    ],
  ]);
});

describe('preconditions', () => {
  const handlers = `handler_on:
  init: {run: say init}
  abort: {run: say abort}
  failure: {run: say failure}
  exit: {run: say exit}
steps: [{id: a, run: say a}]`;
  scenarios([
    [
      'an unmet one of the run aborts it, with exit code 0',
      `preconditions: "false"\n${handlers}`,
      { status: 'aborted', said: ['abort', 'exit'], steps: { a: 'not_started' } },
    ],
    [
      'one of the run that cannot be evaluated fails it',
      `preconditions: [{condition: many, expected: "num:>1"}]\n${handlers}`,
      { status: 'failed', said: ['failure', 'exit'] },
    ],
    [
      'one of a step that cannot be evaluated fails the step',
      'steps: [{id: a, run: say a, preconditions: [{eval: "$(exit 1)", expected: x}]}]',
      { status: 'failed', steps: { a: 'failed' }, said: [] },
    ],
    [
      'they are checked once, not for each retry or repeat',
      `steps:
  - {preconditions: say check, run: say run, repeat_policy: {repeat: while, limit: 2}}`,
      { said: ['check', 'run', 'run'] },
    ],
    [
      "they have the step's directory and environment",
      `steps:
  - working_dir: <root>/home
    env: {WANT: dags}
    preconditions: [test -d "$WANT", {eval: "$(echo $WANT)", expected: dags}, {condition: "false", negate: true}]
    run: say ran`,
      { said: ['ran'] },
    ],
    [
      'a skipped step creates the file that its stdout goes to',
      'steps: [{preconditions: "false", run: echo x, stdout: <root>/copy}]',
      { check: (box) => expect([box.exists('copy'), box.read('copy')]).toEqual([true, '']) },
    ],
  ]);
});

describe('handlers', () => {
  const all = ['init', 'success', 'failure', 'abort', 'exit'];
  const withHandlers = (step, overrides = {}) => `handler_on:
${all.map((slot) => `  ${slot}: {run: 'say ${slot} $DAG_RUN_STATUS; ${overrides[slot] ?? 'true'}'}`).join('\n')}
steps: ${step}`;
  scenarios([
    [
      'after a success',
      withHandlers('[{run: say step}]'),
      { said: ['init running', 'step', 'success succeeded', 'exit succeeded'] },
    ],
    [
      'after a failure',
      withHandlers('[{run: "false"}]'),
      { status: 'failed', said: ['init running', 'failure failed', 'exit failed'] },
    ],
    [
      'after a partial success',
      withHandlers('[{run: "false", continue_on: failed}, {run: "true"}]'),
      {
        status: 'partially_succeeded',
        exit: 1,
        said: ['init running', 'success partially_succeeded', 'exit partially_succeeded'],
      },
    ],
    [
      'a failed init aborts the run',
      withHandlers('[{run: say step}]', { init: 'false' }),
      { status: 'aborted', exit: 1, said: ['init running', 'abort aborted', 'exit aborted'] },
    ],
    [
      'a failed success handler fails the run, and the failure handler is not called',
      withHandlers('[{run: "true"}]', { success: 'false' }),
      { status: 'failed', said: ['init running', 'success succeeded', 'exit failed'] },
    ],
    [
      'a failed exit handler fails the run',
      withHandlers('[{run: "true"}]', { exit: 'false' }),
      { status: 'failed', steps: { onExit: 'failed' } },
    ],
    [
      'a failed wait handler changes nothing',
      `handler_on: {wait: {run: "false"}, exit: {run: say exit}}
steps: [{id: ask, action: human.task, with: {prompt: Well?}}]`,
      { status: 'waiting', said: [] },
    ],
    [
      'a handler reads every output variable and short reference, but no named output',
      `handler_on:
  exit:
    env: {COPY: "\${WORD}"}
    run: say $WORD $COPY \${a.exit_code} '\${steps.a.outputs.n}'
steps: [{id: a, run: "echo hi; echo n=1 >> $DAGU_OUTPUT_FILE", output: WORD, outputs: [{name: n}]}]`,
      { said: ['hi hi 0 ${steps.a.outputs.n}'] },
    ],
    [
      'a handler honours preconditions and its timeout, and is never retried',
      `handler_on:
  success: {run: say no, preconditions: "false"}
  exit: {run: say once; sleep 30, timeout_sec: 1, retry_policy: {limit: 2, interval_sec: 0}}
steps: [{run: "true"}]`,
      { status: 'failed', said: ['once'], steps: { onSuccess: 'skipped', onExit: 'failed' } },
    ],
  ]);
});

describe('router.route', () => {
  const routed = (value, routes) => `steps:
  - {id: pick, action: router.route, with: {value: "${value}", routes: ${routes}}}
  - {id: a, run: say a}
  - {id: b, run: say b}
  - {id: join, depends: [a, b], run: "say join; cp \${pick.stdout} <root>/routing"}`;
  scenarios([
    [
      'only the matching target runs, and the join still does',
      routed('x', '{x: [a], y: [b]}'),
      { said: ['a', 'join'], steps: { b: 'skipped' } },
    ],
    [
      'every matching route fires, and the routes print in order',
      routed('x', '{"re:.*": [b], "re:^x": [a], x: [a]}'),
      {
        saidInAnyOrder: ['a', 'b', 'join'],
        check: (box) =>
          expect(box.read('routing')).toBe('Router evaluating: x\n  x -> [a]\n  re:^x -> [a]\n  re:.* -> [b]\n'),
      },
    ],
    ['with no match every target is skipped', routed('z', '{x: [a], y: [b]}'), { said: ['join'] }],
    ['numbers are compared', routed('7.5', '{"num:>7": [a], "num:<=7": [b]}'), { said: ['a', 'join'] }],
    [
      'a value that is no number fails the router',
      routed('many', '{"num:>7": [a], many: [b]}'),
      { status: 'failed', said: [], steps: { pick: 'failed' } },
    ],
  ]);
});

test('status says which precondition aborted a run, which is still no error', async ({ box }) => {
  box.workflow('preconditions: [{condition: "no", expected: "yes"}]\nsteps: [{run: "true"}]');
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  const { stdout } = await box.succeeds(['status', '--run-id', 'r', 'flow']);
  expect(stdout).toMatch(/preconditions: condition was not met: .*no.*yes/);
  expect(stdout).not.toContain('error:');
});
