import { describe, expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { installSay, scenarios } from '../support/scenarios.ts';

const saved = (box) => JSON.parse(box.read('saved'));
const save = (id) => `{depends: ${id}, run: 'cp \${${id}.stdout} <root>/saved'}`;

describe('dag.run', () => {
  const calling = (child, more = '') => `steps:
  - {id: call, action: dag.run, with: {dag: child}${more}}
  - {id: after, depends: call, run: say after}
---
name: child
${child}`;
  scenarios([
    [
      'reports the child, whose variables and published values the parent reads',
      `steps:
  - {id: call, action: dag.run, with: {dag: child, params: {who: two words}}, output: R}
  - ${save('call')}
  - {depends: call, run: 'say \${R.outputs.GREETING} / \${call.outputs.n} / \${steps.call.outputs.n}'}
---
name: child
params: [{name: who, type: string}]
steps:
  - {run: 'echo "hi \${params.who}"', output: GREETING}
  - {action: outputs.write, with: {values: {n: 7}}}`,
      {
        said: ['hi two words / 7 / 7'],
        check: (box) =>
          expect(saved(box)).toEqual({
            name: 'child',
            dagRunId: expect.any(String),
            params: 'who="two words"',
            outputs: { GREETING: 'hi two words' },
            outputValues: { n: 7 },
            status: 'succeeded',
          }),
      },
    ],
    [
      'a failed child fails the step',
      calling('steps: [{run: exit 5}]'),
      { status: 'failed', steps: { after: 'aborted' }, error: 'exit status 5' },
    ],
    [
      'a partly successful child makes the run so',
      calling('steps: [{run: "false", continue_on: failed}, {run: "true"}]'),
      { status: 'partially_succeeded', steps: { call: 'partially_succeeded' }, said: ['after'] },
    ],
    [
      'a child that its precondition turns away skips the step',
      calling('preconditions: "false"\nsteps: [{run: say no}]'),
      { steps: { call: 'skipped' }, said: [] },
    ],
    [
      'a child with a human task is refused',
      calling('steps: [{id: ask, action: human.task, with: {prompt: Well?}}]'),
      { status: 'failed', error: 'human task steps are not allowed in sub-DAGs' },
    ],
    [
      'a child that is not there',
      'steps: [{action: dag.run, with: {dag: nowhere}}]',
      { status: 'failed', error: 'failed to find DAG "nowhere"' },
    ],
    [
      'a child by the name that it is listed under, in a subdirectory or in a file of another name',
      'type: chain\nsteps: [{action: dag.run, with: {dag: deep}}, {action: dag.run, with: {dag: alias}}]',
      {
        env: { DAGU_DAG_DISCOVERY_RECURSIVE: 'true' },
        files: {
          'home/dags/team/deep.yaml': 'steps: [{run: say $DAG_NAME}]',
          'home/dags/other.yaml': 'name: alias\nsteps: [{run: say $DAG_NAME}]',
        },
        said: ['deep', 'alias'],
      },
    ],
    [
      'a child in another file, by a name known only at run time',
      'env: {N: other}\nsteps: [{action: dag.run, with: {dag: "${N}"}}]',
      {
        files: {
          'home/dags/other.yaml': 'steps: [{run: "say $DAG_NAME ${context.run.root_name} ${context.trigger.type}"}]',
        },
        said: ['other flow subdag'],
      },
    ],
    [
      "a child has the run's variables but not the step's, the directory or the base handlers",
      `working_dir: <root>
params: {N: parent}
env: {SHARED: parent}
steps: [{action: dag.run, env: {OWN: x}, with: {dag: child, params: N=passed}}]
---
name: child
params: {N: default}
env: {SHARED: child}
steps: [{run: 'say $SHARED $N "[$OWN]"; test "$PWD" = "$DAG_RUN_WORK_DIR"'}]`,
      {
        files: { 'home/base.yaml': 'handler_on: {exit: {run: say exit $DAG_NAME}}' },
        said: ['parent passed []', 'exit flow'],
      },
    ],
    [
      'pass_env hands over named values of the step',
      calling('steps: [{run: say $OWN}]', ', env: {OWN: x}, pass_env: [OWN]'),
      { said: ['x', 'after'] },
    ],
    [
      'a retry of the step carries the same child on',
      calling(
        `type: chain
steps: [{run: say once}, {run: 'say try; test -e <root>/ok || { touch <root>/ok; false; }'}]`,
        ', retry_policy: {limit: 1, interval_sec: 0}',
      ),
      { said: ['once', 'try', 'try', 'after'] },
    ],
    [
      'each repeat is a new child, and a success after failures is a success',
      calling(
        `type: chain
steps: [{run: say once}, {run: 'test -e <root>/ok || { touch <root>/ok; false; }'}]`,
        ', repeat_policy: {repeat: until, limit: 3}',
      ),
      { said: ['once', 'once', 'after'] },
    ],
    [
      "the step's timeout stops the child",
      calling('handler_on: {abort: {run: say aborted}}\nsteps: [{run: sleep 30}]', ', timeout_sec: 1'),
      { status: 'failed', said: ['aborted'], error: 'step timed out after' },
    ],
    [
      'a workflow that calls itself for ever ends with a message',
      'steps: [{action: dag.run, with: {dag: flow}}]',
      { status: 'failed', error: '"child depth" limit' },
    ],
    [
      'also when it calls itself twice',
      'steps: [{action: dag.run, with: {dag: flow}}, {action: dag.run, with: {dag: flow}}]',
      { status: 'failed', error: 'call itself for ever' },
    ],
  ]);

  test("a child's file is pinned with its parent's", async ({ box }) => {
    installSay(box);
    box.workflow('steps: [{run: say old}]', 'child');
    await box.start(
      'type: chain\nsteps: [{id: ask, action: human.task, with: {prompt: Go?}}, {action: dag.run, with: {dag: child}}]',
    );
    box.workflow('steps: [{run: say new}]', 'child');
    await box.succeeds(box.decision('complete', 'ask'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['old']);
  });
});

describe('parallel', () => {
  const over = (
    parallel,
    params = '',
    child = `steps: [{run: 'say "$1$ITEM$n"; test "$1" != bad; echo "$1"', output: GOT}]`,
  ) => `steps:
  - {id: fan, action: dag.run, with: {dag: child${params}}, parallel: ${parallel}, continue_on: failed}
  - ${save('fan')}
---
name: child
${child}`;
  scenarios([
    [
      'reports in item order, merging equal items',
      over('[b, a, b]'),
      {
        saidInAnyOrder: ['a', 'b'],
        check: (box) =>
          expect(saved(box)).toMatchObject({
            summary: { total: 2, succeeded: 2, failed: 0 },
            outputs: [{ GOT: 'b' }, { GOT: 'a' }],
          }),
      },
    ],
    [
      'splits a string, and gives ITEM to the params and the child',
      over('"x,y"', ', params: {n: "-${ITEM}"}'),
      { saidInAnyOrder: ['x-x', 'y-y'] },
    ],
    ['an object is named params, or has fields', over('[{n: 1}, {n: 2}]'), { saidInAnyOrder: ['1', '2'] }],
    ['a field of the item', over('[{k: 1}]', ', params: {n: "${ITEM.k}"}'), { said: ['{"k":1}1'] }],
    [
      'a failed child stops no other, and fails the step',
      over('{items: [bad, good], max_concurrent: 1}'),
      {
        status: 'partially_succeeded',
        exit: 1,
        steps: { fan: 'failed' },
        said: ['bad', 'good'],
        check: (box) =>
          expect(saved(box)).toMatchObject({ summary: { succeeded: 1, failed: 1 }, outputs: [{ GOT: 'good' }] }),
      },
    ],
    [
      'max_concurrent holds',
      over(
        '{items: [1, 2, 3], max_concurrent: 1}',
        '',
        'steps: [{run: mkdir <root>/lock && sleep 0.1 && rmdir <root>/lock}]',
      ),
      {},
    ],
    [
      'its outputs are an array',
      `steps:
  - {id: fan, action: dag.run, with: {dag: child}, parallel: [a, b]}
  - {depends: fan, run: "say '\${fan.outputs}' \${fan.outputs[1].v}"}
---
name: child
steps: [{action: outputs.write, with: {values: {v: "$1"}}}]`,
      { said: ['[{"v":"a"},{"v":"b"}] b'] },
    ],
    [
      'no items',
      'env: {L: "[]"}\nsteps: [{action: dag.run, with: {dag: c}, parallel: "${L}"}]',
      { status: 'failed', error: 'requires at least one item' },
    ],
    [
      'too many items',
      'steps: [{id: a, run: seq 1001, output: L}, {depends: a, action: dag.run, with: {dag: c}, parallel: "${L}"}]',
      { status: 'failed', error: 'exceeds maximum limit' },
    ],
  ]);
});

describe('dag.enqueue', () => {
  test('queues independent runs, once, for a scheduler to start', async ({ box }) => {
    installSay(box);
    await box.start(`steps:
  - {id: one, action: dag.enqueue, with: {dag: later, params: n=1, queue: slow}}
  - ${save('one')}
  - {id: many, action: dag.enqueue, with: {dag: later, params: "n=\${ITEM}"}, parallel: [2, 3], stdout: <root>/many}
---
name: later
steps: [{run: say $n}]`);
    expect(saved(box)).toEqual({
      name: 'later',
      dagRunId: expect.any(String),
      params: 'n=1',
      queue: 'slow',
      status: 'queued',
    });
    expect(JSON.parse(box.read('many'))).toMatchObject({
      summary: { total: 2, queued: 2 },
      runs: [{ queue: 'later' }, {}],
    });
    expect(box.lines('said')).toEqual([]);
    box.spawn(['scheduler']);
    await eventually('the queued runs', () => box.lines('said').length === 3);
    expect(box.lines('said').sort()).toEqual(['1', '2', '3']);
  });
});

describe('foreach', () => {
  const loop = (spec, body = `[{run: 'say \${foreach.item}; test \${foreach.item} != bad'}]`) => `steps:
  - {id: each, foreach: {${spec}, steps: ${body}}}
  - ${save('each')}`;
  scenarios([
    [
      'a 64-bit id keeps every digit',
      loop(`items: '[{"id": 1234567890123456789}]'`, '[{run: "say ${foreach.item.id}"}]'),
      { said: ['1234567890123456789'] },
    ],
    [
      'runs a graph for each item, which reads its own steps and those upstream, and collects',
      `steps:
  - {id: before, run: "echo tag=v >> $DAGU_OUTPUT_FILE", outputs: [{name: tag}]}
  - id: each
    foreach:
      items: [{host: a}, {host: b}]
      as: site
      key: \${foreach.site.host}
      steps:
        - {id: probe, run: "echo n=\${foreach.index}\${steps.before.outputs.tag} >> $DAGU_OUTPUT_FILE", outputs: [{name: n}]}
        - {depends: probe, run: "say \${foreach.key} \${steps.probe.outputs.n} '\${foreach.site}' \\"[$ITEM]\\""}
      collect: {n: "\${steps.probe.outputs.n}"}
  - ${save('each')}`,
      {
        saidInAnyOrder: ['a 0v {"host":"a"} []', 'b 1v {"host":"b"} []'],
        check: (box) =>
          expect(saved(box)).toEqual({
            summary: { total: 2, succeeded: 2, failed: 0 },
            items: [
              { index: 0, key: 'a', status: 'succeeded', outputs: { n: '0v' } },
              { index: 1, key: 'b', status: 'succeeded', outputs: { n: '1v' } },
            ],
            outputs: [{ n: '0v' }, { n: '1v' }],
          }),
      },
    ],
    [
      'some failed items make it a partial success',
      loop('items: [bad, good], max_concurrent: 1'),
      {
        status: 'partially_succeeded',
        exit: 1,
        said: ['bad', 'good'],
        check: (box) =>
          expect(saved(box)).toMatchObject({
            items: [{ status: 'failed', error: 'exit status 1' }, {}],
            outputs: [{}],
          }),
      },
    ],
    ['all failed items make it a failure', loop('items: [bad]'), { status: 'failed' }],
    ['no items make it a success', loop('items: "[]"'), { said: [] }],
    [
      'loops nest',
      loop(
        'items: [1, 2], max_concurrent: 1',
        `[{foreach: {items: "[\${foreach.item}, 9]", max_concurrent: 1, steps: [{run: 'say \${foreach.item}'}]}}]`,
      ),
      { said: ['1', '9', '2', '9'] },
    ],
    [
      'a retry redoes every item',
      `steps: [{retry_policy: {limit: 1, interval_sec: 0}, foreach: {items: [1, 2], max_concurrent: 1, steps: [{run: 'say \${foreach.item}; false'}]}}]`,
      { status: 'failed', said: ['1', '2', '1', '2'] },
    ],
    [
      'a timeout starts no more items',
      `steps: [{timeout_sec: 1, foreach: {items: [1, 2], max_concurrent: 1, steps: [{run: 'say \${foreach.item}; sleep 30'}]}}]`,
      { status: 'failed', said: ['1'], error: 'step timed out after' },
    ],
    [
      'items that are no array',
      loop('items: a b'),
      { status: 'failed', error: 'foreach.items string must resolve to a JSON array' },
    ],
    [
      'too many items',
      loop(`items: "${JSON.stringify(Array(1001).fill(0))}"`),
      { status: 'failed', said: [], error: 'maximum is 1000' },
    ],
    [
      'an empty key',
      loop('items: [""], key: "${foreach.item}"'),
      { status: 'failed', error: 'foreach.key resolved to an empty string' },
    ],
    [
      'a repeated key',
      loop('items: [a, a], key: "${foreach.item}"'),
      { status: 'failed', said: [], error: 'duplicate foreach item key' },
    ],
    [
      'a reference left in collect',
      loop('items: [a], collect: {n: "${foreach.item.nope}"}'),
      { status: 'failed', error: 'unresolved reference' },
    ],
  ]);
});

test('a retry with a renewed secret carries the same children on, each with its own secret', async ({ box }) => {
  box.write('one', 'expired-one');
  box.write('two', 'expired-two');
  await box.start(`secrets: [{name: ONE, provider: file, key: <root>/one}, {name: TWO, provider: file, key: <root>/two}]
steps: [{action: dag.run, with: {dag: child}, parallel: {items: ["\${ONE}", "\${TWO}"], max_concurrent: 1}}]
---
name: child
steps:
  - {id: work, run: echo work >> <root>/tally}
  - {depends: work, run: 'case "$1" in expired*) exit 1;; esac; echo "$1" >> <root>/tally'}`);
  box.write('one', 'renewed-one');
  box.write('two', 'renewed-two');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.lines('tally')).toEqual(['work', 'work', 'renewed-one', 'renewed-two']);
});

const timed = '{action: dag.run, with: {dag: child, params: "${attempt.id}"}}';

test.for([timed, `{foreach: {items: [a], steps: [${timed}]}}`])(
  'a retry of one step in a child runs that step alone, and no abort handler: %s',
  async (step, { box }) => {
    await box.start(`steps: [${step}]
---
name: child
type: graph
handler_on: {abort: {run: echo abort >> <root>/tally}}
steps:
  - {id: work, run: 'echo work >> <root>/tally; echo "$DAG_RUN_ID" > <root>/id'}
  - {id: one, depends: work, run: test -e <root>/mended && echo one >> <root>/tally}
  - {id: other, depends: work, run: test -e <root>/mended && echo other >> <root>/tally}`);
    box.write('mended', '');
    await box.run(['retry', '--run-id', 'r', '--sub-run-id', box.lines('id')[0], '--step', 'one', 'flow']);
    expect(box.lines('tally')).toEqual(['work', 'one']);
  },
);

test.for([
  '{action: dag.run, with: {dag: child, params: "${ITEM}"}, parallel: "[${KEY}]"}',
  '{action: dag.enqueue, with: {dag: child}, parallel: "${KEY}"}',
  '{foreach: {items: "[${KEY}]", steps: [{run: "true"}]}}',
])('a list that would split a secret is refused, and none of it is stored: %s', async (step, { box }) => {
  box.write('key', '{"password":"hunter2hunter2","user":"svc"}');
  const { stderr } = await box.start(`secrets: [{name: KEY, provider: file, key: <root>/key}]
steps: [${step}]
---
name: child
steps: [{run: "true"}]`);
  expect(stderr).toContain('would split the secret KEY');
  expect(box.storedWith('hunter2')).toEqual([]);
});

test('a child that its step has replaced cannot be retried', async ({ box }) => {
  await box.start(`steps: [${timed}]\n---\nname: child\nsteps: [{run: "false"}]`);
  const [old] = (await box.status()).steps[0].children;
  await box.fails(['retry', '--run-id', 'r', 'flow']);
  const { stderr } = await box.fails(['retry', '--run-id', 'r', '--sub-run-id', old.id, '--step', 'cmd_1', 'flow']);
  expect(stderr).toContain(`has been reset since it started child run ${old.id}`);
});
