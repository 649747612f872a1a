import { describe, expect } from 'vitest';
import { scenarios } from '../support/scenarios.ts';

/** Prints how many times it has been called. */
const files = { 'count.sh': 'echo x >> <root>/calls; wc -l < <root>/calls | tr -d " "' };
const count = '$(sh <root>/count.sh)';

describe('retry_policy', () => {
  scenarios([
    [
      'retries until a success, into the same log',
      `steps:
  - {id: a, run: 'n=${count}; echo try $n; test $n = 3', retry_policy: {limit: 5, interval_sec: 0}}
  - {depends: a, run: 'say $(cat \${a.stdout})'}`,
      { files, said: ['try 1 try 2 try 3'] },
    ],
    [
      'the limit counts extra attempts',
      'steps: [{run: say try; false, retry_policy: {limit: 2, interval_sec: 0}}]',
      { status: 'failed', said: ['try', 'try', 'try'] },
    ],
    [
      'only listed exit codes are retried',
      `steps: [{run: 'say try; exit ${count}', retry_policy: {limit: 5, interval_sec: 0, exit_code: [1]}}]`,
      { files, status: 'failed', said: ['try', 'try'] },
    ],
    [
      'its numbers may be references',
      `params: [{name: more, default: "1"}]
env: {PAUSE: "0"}
steps: [{run: say try; false, retry_policy: {limit: "\${params.more}", interval_sec: $PAUSE}}]`,
      { status: 'failed', said: ['try', 'try'] },
    ],
    [
      'a number that stays a reference fails the step before it runs',
      'steps: [{run: say try, retry_policy: {limit: "${NOPE}", interval_sec: 0}}]',
      { status: 'failed', said: [], error: 'retry_policy.limit' },
    ],
    [
      'a timeout is not retried',
      'steps: [{run: say try; sleep 30, timeout_sec: 1, retry_policy: {limit: 2, interval_sec: 0}}]',
      { status: 'failed', said: ['try'], error: 'step timed out after' },
    ],
    [
      'a fault in the output file is retried, with a fresh file',
      `steps:
  - id: a
    run: 'echo "v$(test ${count} = 1 && echo x)=ok" >> $DAGU_OUTPUT_FILE'
    outputs: [{name: v}]
    retry_policy: {limit: 1, interval_sec: 0}
  - run: say \${steps.a.outputs.v}`,
      { files, said: ['ok'] },
    ],
    [
      'its budget is not renewed between repeats',
      `steps:
  - {run: say $DAG_RUN_STEP_REPEAT_INDEX; false, retry_policy: {limit: 1, interval_sec: 0}, repeat_policy: {repeat: until, limit: 3}}`,
      { status: 'failed', said: ['0', '0', '1', '2'] },
    ],
  ]);
});

describe('repeat_policy', () => {
  const unmet = { status: 'partially_succeeded', exit: 1 };
  const repeated = (run, policy, more = '') => `steps:\n  - {id: a, run: '${run}', repeat_policy: ${policy}${more}}`;
  const index = 'say ${context.step.repeat_index}';
  scenarios([
    [
      'until a command passes, which sees the index just finished',
      repeated(index, '{repeat: until, condition: test $DAG_RUN_STEP_REPEAT_INDEX = 2}'),
      { said: ['0', '1', '2'] },
    ],
    [
      'a condition alone means while',
      repeated(index, '{condition: test $DAG_RUN_STEP_REPEAT_INDEX -lt 1}'),
      { said: ['0', '1'] },
    ],
    [
      "a condition with expected means until, and reads the step's own output",
      repeated(`say x; echo ${count}`, '{condition: "${N}", expected: "num:>=3"}', ', output: N'),
      { files, said: ['x', 'x', 'x'] },
    ],
    [
      'exit codes alone mean while',
      repeated(`say x; test ${count} = 3`, '{exit_code: [1]}'),
      { files, said: ['x', 'x', 'x'] },
    ],
    [
      'until with no test ends at the first success',
      repeated(`say x; test ${count} = 2`, '{repeat: until}'),
      { files, said: ['x', 'x'] },
    ],
    [
      'while with no test ends at the first failure, which is the status',
      repeated(`say x; test ${count} != 2`, '{repeat: true}'),
      { files, status: 'failed', said: ['x', 'x'] },
    ],
    [
      'at the limit the last attempt is checked too, and the step still succeeds',
      repeated('say run', '{repeat: until, condition: say check; false, limit: 2}'),
      {
        ...unmet,
        steps: { a: 'succeeded' },
        said: ['run', 'check', 'run', 'check'],
        check: (_box, { stdout }) => expect(stdout).toContain('limit reached, check not passed'),
      },
    ],
    [
      'a last attempt that passes is not reported as the limit',
      repeated('true', '{repeat: until, condition: test $DAG_RUN_STEP_REPEAT_INDEX = 1, limit: 2}'),
      { check: (_box, { stdout }) => expect(stdout).not.toContain('limit reached') },
    ],
    [
      'on_limit: fail',
      repeated('say run', '{repeat: until, condition: "false", limit: 2, on_limit: fail}'),
      { status: 'failed', said: ['run', 'run'] },
    ],
    [
      'a condition that cannot be evaluated fails the step after one attempt, and is named',
      repeated(
        'say run; echo unknown',
        '{repeat: until, condition: "${SCORE}", expected: "num:>80"}',
        ', output: SCORE',
      ),
      { status: 'failed', said: ['run'], error: '${SCORE}' },
    ],
    [
      'unless continue_on marks it a success',
      repeated(
        'echo unknown',
        '{repeat: until, condition: "${S}", expected: "num:>80"}',
        ', output: S, continue_on: {failure: true, mark_success: true}',
      ),
      {},
    ],
    [
      'env is resolved for each attempt',
      repeated('say $TURN', '{repeat: while, limit: 2}', ', env: {TURN: "t${context.step.repeat_index}"}'),
      { said: ['t0', 't1'] },
    ],
    [
      'a timed-out attempt is neither checked nor repeated',
      repeated('say run; sleep 30', '{repeat: until, condition: say check}', ', timeout_sec: 1'),
      { status: 'failed', said: ['run'] },
    ],
    [
      'an artifact is replaced by each attempt and whole before the check',
      repeated(
        'echo v$DAG_RUN_STEP_REPEAT_INDEX',
        '{repeat: until, condition: "say $(cat $DAG_RUN_ARTIFACTS_DIR/out/v.txt); false", limit: 2}',
        ', stdout: {artifact: out/v.txt}',
      ),
      { ...unmet, said: ['v0', 'v1'] },
    ],
    [
      "the condition uses the workflow's shell",
      `shell: bash -o pipefail\n${repeated('say run', '{repeat: until, condition: "false | true", limit: 2}')}`,
      { ...unmet, said: ['run', 'run'] },
    ],
  ]);
});

describe('timeouts', () => {
  scenarios([
    [
      'a step that times out has exit code 124 and no named outputs, and mark_success does not hide it',
      `steps:
  - id: a
    run: echo v=1 >> $DAGU_OUTPUT_FILE; sleep 30
    outputs: [{name: v}]
    timeout_sec: 1
    continue_on: {exit_code: 124, mark_success: true}
  - {depends: a, run: "say \${a.exit_code} '\${steps.a.outputs.v}'"}`,
      { status: 'partially_succeeded', exit: 1, steps: { a: 'failed' }, said: ['124 ${steps.a.outputs.v}'] },
    ],
    [
      'an action times out too',
      'steps: [{action: wait.duration, with: {duration: 1h}, timeout_sec: 1}]',
      { status: 'failed', error: 'step timed out after 1s' },
    ],
    [
      "the run's timeout aborts its steps and fails it, and then the handlers run",
      `timeout_sec: 1
handler_on: {failure: {run: sleep 0.2; say failure}, exit: {run: say exit}}
steps:
  - {id: a, run: "trap '' TERM; sleep 30"}
  - {id: b, depends: a, run: say b}`,
      { status: 'failed', steps: { a: 'aborted', b: 'not_started' }, said: ['failure', 'exit'], error: 'timed out' },
    ],
  ]);
});
