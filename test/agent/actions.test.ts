import { expect } from 'vitest';
import { callTool } from '../support/model-script.ts';
import {
  ask,
  awaiting,
  batch,
  probe,
  retry,
  settle,
  start,
  statusesOf,
  systemOf,
  test,
  timelineOf,
} from './support.ts';

const toolsOf = ({ body }) => Object.fromEntries(body.tools.map(({ function: { name, ...rest } }) => [name, rest]));
const goals = (...names) => names.map((name) => ({ name, description: `Reach ${name}.` }));

test('the members of a batch run side by side, and are observed in call order', async ({ box, agent }) => {
  const steps = [
    { id: 'slow', run: `${awaiting('fast-ended')}; echo "slow saw [$SEED][$FAST]"` },
    { id: 'fast', run: 'echo quick; touch <root>/fast-ended; exit 1', output: 'FAST' },
    { id: 'seed', run: 'echo planted', output: 'SEED' },
    { id: 'unused', run: 'true' },
  ];
  const model = await agent([callTool('seed'), batch('slow', 'fast'), callTool('slow'), settle()], { steps });
  await box.succeeds(start);
  expect(model.results().slice(1)).toEqual([
    'status: succeeded\nlog:\nslow saw [planted][]\n',
    'status: failed\nerror: exit status 1\noutput: quick\nlog:\nquick\n',
    'status: succeeded\nlog:\nslow saw [planted][quick]\n',
  ]);
  const view = await box.status();
  expect(view).toMatchObject({ status: 'partially_succeeded', agent: { turns: 4 } });
  expect(statusesOf(view)).toMatchObject({ unused: 'skipped', ask_user: 'skipped', __agent__: 'succeeded' });
});

test('a batch obeys max_active_steps, and a later member still sees no earlier one', async ({ box, agent }) => {
  const run = 'echo "in[$ONE]" >> <root>/tally; sleep 0.1; echo out >> <root>/tally; echo value';
  const steps = [
    { id: 'one', run, output: 'ONE' },
    { id: 'two', run },
  ];
  await agent([batch('one', 'two'), settle()], { steps, max_active_steps: 1 });
  await box.succeeds(start);
  expect(box.lines('tally')).toEqual(['in[]', 'out', 'in[]', 'out']);
});

test('a bad batch starts nothing, and each of its calls is told why', async ({ box, agent }) => {
  const model = await agent([batch('probe', 'probe'), batch('probe', 'ask_user'), batch('probe', 'nope'), settle()]);
  await box.succeeds(start);
  expect(box.exists('tally')).toBe(false);
  expect(model.results().map((text) => text.startsWith('Error: action batch rejected: '))).toEqual(Array(6).fill(true));
});

test("a step's own preconditions and retries apply, and count as one run", async ({ box, agent }) => {
  const steps = [
    {
      id: 'flaky',
      run: 'echo . >> <root>/tally; [ $(wc -l < <root>/tally) = 3 ]',
      retry_policy: { limit: 2, interval_sec: 0 },
    },
    { id: 'guarded', run: 'true', preconditions: 'false' },
  ];
  await agent([batch('flaky', 'guarded'), settle()], { steps });
  await box.succeeds(start);
  expect((await box.status()).agent.timeline.slice(0, 2)).toMatchObject([
    { name: 'flaky', status: 'succeeded', attempt: 1 },
    { name: 'guarded', status: 'skipped' },
  ]);
});

test('a child takes typed arguments as data, and keeps its pinned params', async ({ box, agent }) => {
  const params = [
    { name: 'zone', required: true },
    { name: 'count', type: 'integer', minimum: 1, required: true },
    { name: 'note', default: 'none' },
  ];
  const child = { description: 'Flushes.', params, steps: [{ run: 'echo "$zone|$count|$note" >> <root>/tally' }] };
  box.workflow(JSON.stringify(child), 'flush');
  const steps = [{ name: 'flush the cache!', action: 'dag.run', with: { dag: 'flush', params: { zone: '${ZONE}' } } }];
  const flush = (args) => callTool('flush_the_cache', args);
  const note = '${ZONE} $(touch x) a="b"';
  const script = [flush({ count: 0 }), flush({ count: 1, PATH: '/' }), flush({ zone: 'us', count: 2, note })];
  const model = await agent([...script, flush({ count: 2, note }), settle()], { steps, env: { ZONE: 'eu' } });
  await box.succeeds(start);

  expect(toolsOf(model.requests[0]).flush_the_cache).toEqual({
    description: 'Flushes.',
    parameters: {
      type: 'object',
      properties: {
        count: { type: 'integer', minimum: 1, description: 'count parameter' },
        note: { type: 'string', default: 'none', description: 'note parameter' },
      },
      required: ['count'],
    },
  });
  expect(box.lines('tally')).toEqual([`eu|2|${note}`, `eu|2|${note}`]);
  const { timeline } = (await box.status()).agent;
  expect(timeline.map(({ kind }) => kind)).toEqual(['rejected', 'rejected', 'action', 'action', 'task_status']);
  expect(timeline[2]).toMatchObject({ name: 'flush the cache!', childDagName: 'flush' });
  expect(timeline[2].childDagRunId).not.toBe(timeline[3].childDagRunId);
});

test('a child with params as text takes its bare words by name, and reports its failures', async ({ box, agent }) => {
  const fail = { id: 'boom', run: 'echo "$host $v" >&2; exit 4' };
  box.workflow(JSON.stringify({ params: 'host v="1.0"', steps: [fail] }), 'check');
  const steps = ['check', 'missing'].map((dag) => ({ id: dag, action: 'dag.run', with: { dag } }));
  const script = [
    callTool('check', { host: 'db', v: '1.10' }),
    callTool('missing', { x: 1 }),
    callTool('missing', {}),
    settle(),
  ];
  const model = await agent(script, { steps });
  await box.succeeds(start);
  expect(model.results()).toEqual([
    expect.stringMatching(/\nchild run: check \(failed\)\nfailed step boom: exit status 4\ndb 1.10\n$/),
    expect.stringContaining('takes no arguments while its workflow is missing or broken'),
    expect.stringMatching(/^status: failed\nerror: failed to find DAG "missing"/),
  ]);
});

test('positional params of a child fail the run before any request', async ({ box, agent }) => {
  const model = await agent([], { steps: [{ id: 'kid', action: 'dag.run', with: { dag: 'kid', params: 'eu' } }] });
  expect((await box.fails(start)).stderr).toContain('agent child DAG parameters must be named');
  expect(model.requests).toEqual([]);
});

test('an agent DAG can be a child, and may then ask nobody', async ({ box, agent }) => {
  const model = await agent([ask('Sure?'), callTool('probe'), settle()], { saveAs: 'inner' });
  box.workflow('steps: [{id: call, action: dag.run, with: {dag: inner}}]');
  await box.succeeds(start);
  expect(model.results()[0]).toMatch(/^Error: .*decide alone, or fail the task/);
});

test('the run goes on past a failed goal, ends with it, and a retry reopens it', async ({ box, agent }) => {
  const first = [
    settle('completed', 'b'),
    settle('open', 'b'),
    settle('failed', 'a', 'No disk.'),
    settle('skipped', 'b'),
  ];
  const model = await agent([...first, callTool('probe'), settle('completed', 'a')], {
    tasks: goals('a', 'b'),
    steps: [probe, { id: 'other', run: 'true' }],
  });
  expect((await box.fails(start)).stderr).toContain('agent could not achieve: a (No disk.)');
  expect(model.requests).toHaveLength(4);
  expect(systemOf(model.requests[3])).toMatch(/\[failed\] a: Reach a\.\n.*No disk\.\n- \[open\] b/);

  await box.succeeds(retry);
  expect(systemOf(model.requests[4])).toMatch(/\[open\] a: Reach a\.\n- \[skipped\] b/);
  expect(timelineOf(await box.status()).slice(4)).toEqual([
    '4 task_status a open',
    '5 action probe succeeded',
    '6 task_status a completed',
  ]);
});

test('verify closes a goal, and the word of the model does not', async ({ box, agent }) => {
  const verify = 'echo "looking for ${FILE}"\ntest -e "${FILE}"\ntrue';
  const steps = [{ id: 'fix', run: 'touch <root>/fixed; echo <root>/fixed', output: 'FILE' }];
  const script = [
    settle('completed', 'green'),
    settle('skipped', 'green'),
    callTool('fix'),
    settle('completed', 'green'),
  ];
  const model = await agent(script, { steps, tasks: [{ ...goals('green')[0], verify }] });
  await box.succeeds(start);
  expect(model.results().slice(0, 2)).toEqual([
    'Error: task "green" is not completed, because its check failed: exit status 1\nlog:\nlooking for\n',
    expect.stringMatching(/^Error: task "green" is not skipped/),
  ]);
  expect(model.requests[0].text).not.toContain('test -e');
  expect((await box.status()).agent.goals).toMatchObject([{ name: 'green', status: 'completed', reason: 'Seen.' }]);
});

test('a dry run calls no model', async ({ box, agent }) => {
  const model = await agent([settle()]);
  await box.succeeds(['dry', 'flow']);
  expect(model.requests).toEqual([]);
});

test('start --only runs an action with no model, and so does its retry', async ({ box, agent }) => {
  const model = await agent([], { steps: [probe, { id: 'check', run: 'test -e <root>/fixed || exit 3' }] });
  await box.succeeds(['start', '--only', 'probe', 'flow']);
  expect((await box.fails([...start, '--only', 'check'])).stderr).toContain('"check" failed: exit status 3');
  box.write('fixed', '');
  await box.succeeds(retry);
  expect((await box.status()).status).toBe('succeeded');
  expect(box.lines('tally')).toEqual(['probed']);
  expect(model.requests).toEqual([]);
});
