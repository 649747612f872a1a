import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const retry = ['retry', '--run-id', 'r', 'flow'];
const unmet =
  '{ id: fix, run: echo x >> <root>/tally, repeat_policy: { repeat: until, condition: test -e <root>/mended, limit: 2 } }';
const call = '{ id: call, action: dag.run, with: { dag: child } }';
const task = '{ id: review, action: human.task, with: { prompt: Good? } }';
const chain = (...steps) => `type: chain\nsteps: [${steps.join(', ')}]\n`;

describe('an `until` loop that ends unmet', () => {
  test('lets the next step run, but the run says why it is no success, until a retry meets it', async ({ box }) => {
    const { code, stderr } = await box.start(chain(unmet, '{ id: next, run: echo x >> <root>/next }'));
    expect([code, box.lines('next').length]).toEqual([1, 1]);
    expect(stderr).toContain('step "fix": limit reached, check not passed');
    expect((await box.status()).status).toBe('partially_succeeded');

    box.write('mended', '');
    await box.succeeds(retry);
    expect([(await box.status()).status, box.lines('tally').length]).toEqual(['succeeded', 3]);
    expect((await box.fails(retry)).stderr).toContain('nothing to retry');
  });

  test.for([
    ['the run', unmet],
    ['a child', call],
    ['a foreach', `{ id: each, foreach: { items: [1], steps: [${unmet}] } }`],
  ])('in %s counts, unless a person completes a task after it', async ([, step], { box }) => {
    box.workflow(chain(unmet), 'child');
    box.workflow(chain(task.replace('review', 'before'), step), 'unseen');
    await box.succeeds(['start', '--run-id', 'r', 'unseen']);
    await box.succeeds(['human-task', 'complete', '--run-id', 'r', '--step', 'before', 'unseen']);
    expect((await box.reaches('partially_succeeded', 'unseen')).error).toContain('limit reached, check not passed');

    expect((await box.start(chain(step, task))).code).toBe(0);
    await box.succeeds(box.decision('complete', 'review'));
    await box.reaches('succeeded');
  });
});

describe('a foreach with failed items', () => {
  const job = (name) => `echo ${name}-\${foreach.item} >> <root>/jobs`;
  const each = `{ id: each, foreach: { items: [a, b, c], max_concurrent: 1, steps: [
    { id: one, run: '${job('one')}' },
    { id: two, depends: one, run: '${job('two')}; test \${foreach.item} != b -o -e <root>/mended' }] } }`;

  test.for([
    ['the run', each, []],
    ['the run, retried by its step', each, ['--step', 'each', '--downstream']],
    ['a child', call, []],
    ['another foreach', `{ id: outer, foreach: { items: [1], as: n, steps: [${each}] } }`, []],
  ])('in %s exits with 1, and a retry does only what failed', async ([, step, flags], { box }) => {
    box.workflow(chain(each), 'child');
    const { code, stderr } = await box.start(chain(step, '{ id: next, run: echo next >> <root>/jobs }'));
    expect(code).toBe(1);
    expect(stderr).toContain('1 of 3 foreach items failed');

    box.remove('jobs');
    await box.fails([...retry, ...flags]);
    box.write('mended', '');
    await box.succeeds([...retry, ...flags]);
    expect(box.lines('jobs')).toEqual(['two-b', 'next', 'two-b', 'next']);
    expect((await box.status()).status).toBe('succeeded');
  });

  test('reports the items that it kept along with those that it redid', async ({ box }) => {
    await box.start(`
steps:
  - id: each
    output: REPORT
    foreach:
      items: [a, b]
      collect: { said: '\${SAID}' }
      steps: [{ id: say, output: SAID, run: 'test \${foreach.item} = a -o -e <root>/mended && echo \${foreach.item}' }]
`);
    box.write('mended', '');
    await box.succeeds(retry);
    const { outputs } = JSON.parse((await box.status()).steps[0].variables.REPORT);
    expect(outputs).toEqual([{ said: 'a' }, { said: 'b' }]);
  });

  test('is done whole again when a step before it is', async ({ box }) => {
    await box.start(chain('{ id: first, run: "true" }', each));
    box.remove('jobs');
    box.write('mended', '');
    await box.succeeds([...retry, '--step', 'first', '--downstream']);
    expect(box.lines('jobs')).toHaveLength(6);
  });
});
