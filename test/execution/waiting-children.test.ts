import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';

const asked = async (box) => JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
const childOf = async (box, id) =>
  JSON.parse((await box.succeeds(['status', '--json', '--run-id', 'r', '--sub-run-id', id, 'flow'])).stdout);
const approve = ({ id }) => ['approval', 'approve', '--run-id', 'r', '--sub-run-id', id, '--step', 'gate', 'flow'];

test.for([
  'handler_on: {init: {run: test ! -e <root>/broken}}',
  'preconditions: [{condition: test ! -e <root>/broken}]',
])('neither a parent nor its children are set up again after a wait: %s', async (guard, { box }) => {
  await box.start(`${guard}
steps: [{action: dag.run, with: {dag: child}, parallel: [a, b]}]
---
name: child
${guard}
steps: [{id: gate, run: echo work >> <root>/tally, approval: {}}, {depends: gate, run: echo ship >> <root>/tally}]`);
  const [first, second] = (await box.status()).steps[0].children;
  box.write('broken', '');
  await box.succeeds(approve(first));
  await box.reaches('waiting');
  expect(await childOf(box, first.id)).toMatchObject({ status: 'succeeded' });
  expect(await asked(box)).toHaveLength(1);
  await box.succeeds(approve(second));
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['work', 'work', 'ship', 'ship']);
});

test.for([
  'continue_on: {failure: true, mark_success: true}',
  'continue_on: {failure: true, mark_success: true}, approval: {}',
  'continue_on: {failure: true}, repeat_policy: {repeat: until, condition: "false", limit: 2}',
])('a child does not wait on when its sibling has failed the attempt: %s', async (policy, { box }) => {
  await box.start(`steps: [{action: dag.run, with: {dag: child}, parallel: [a, b], ${policy}}]
---
name: child
steps: [{id: gate, run: 'test "$1" = a || test -e <root>/failed || { touch <root>/failed; exit 1; }', approval: {}}]`);
  const [first] = (await box.status()).steps[0].children;
  expect((await childOf(box, first.id)).status).toBe('aborted');
});

const GATED = `---
name: child
steps:
  - {id: gate, run: 'echo "work $1" >> <root>/tally', approval: {}}
  - {id: ship, depends: gate, run: 'test ! -e <root>/broken || { rm <root>/broken; exit 1; }; echo "ship $1" >> <root>/tally'}`;

test("a step's next attempt carries the same children on, though their params would now differ", async ({ box }) => {
  await box.start(`steps:
  - action: dag.run
    with: {dag: child, params: "\${ITEM} \${attempt.id}"}
    parallel: {items: [a, b], max_concurrent: 1}
    retry_policy: {limit: 1, interval_sec: 0}
${GATED}`);
  const [a, b] = (await box.status()).steps[0].children;
  box.write('broken', '');
  await box.succeeds(approve(b));
  await box.settles();
  expect(await asked(box)).toHaveLength(1);
  await box.succeeds(approve(a));
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['work a', 'work b', 'ship b', 'ship a']);
});

test('a fan-out that waits keeps its items and its children, whatever becomes of their sources', async ({ box }) => {
  box.write('items', 'a,b');
  box.workflow(GATED.replace('---\nname: child\n', ''), 'a');
  box.workflow(GATED.replace('---\nname: child\n', ''), 'b');
  await box.start(`steps:
  - {id: list, run: cat <root>/items, output: LIST}
  - depends: list
    action: dag.run
    with: {dag: "\${ITEM}", params: "\${ITEM}"}
    parallel: {items: "\${LIST}", max_concurrent: 1}`);
  const { children } = (await box.status()).steps[1];
  box.write('items', 'x,a,b');
  box.remove('home/dags/b.yaml');
  await box.succeeds(['retry', '--run-id', 'r', '--step', 'list', 'flow']);
  for (const child of children) {
    await box.succeeds(approve(child));
    await box.settles();
  }
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['work a', 'work b', 'ship a', 'ship b']);
});

test.for([
  '{action: dag.run, with: {dag: child}, parallel: {items: [a, b], max_concurrent: 1}}',
  '{foreach: {items: [a, b], steps: [{action: dag.run, with: {dag: child, params: "${foreach.item}"}}]}}',
])('a retry of a step in one child leaves its sibling waiting: %s', async (step, { box }) => {
  await box.start(`steps: [${step}]\n${GATED}`);
  const { steps } = await box.status();
  const [a, b] = (steps[0].items?.map((item) => item.steps[0]) ?? steps).flatMap(({ children }) => children);
  await box.succeeds(['retry', '--run-id', 'r', '--sub-run-id', a.id, '--step', 'gate', 'flow']);
  for (const child of [a, b]) {
    await box.succeeds(approve(child));
    await box.settles();
  }
  await box.reaches('succeeded');
  expect(box.lines('tally').sort()).toEqual(['ship a', 'ship b', 'work a', 'work a', 'work b']);
});

test('a child that has worked and is turned away by its preconditions on a retry fails its step', async ({ box }) => {
  await box.start(`steps: [{action: dag.run, with: {dag: child}}]
---
name: child
type: chain
preconditions: [{condition: test ! -e <root>/closed}]
steps: [{run: echo work >> <root>/tally; touch <root>/closed}, {run: test ! -e <root>/closed}]`);
  await box.fails(['retry', '--run-id', 'r', 'flow']);
  expect((await box.status()).steps[0].status).toBe('failed');
  box.remove('closed');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.lines('tally')).toEqual(['work']);
});

test.for([
  ['with: {dag: child, params: "${attempt.id}"}', 1],
  ['with: {dag: child, params: "${TOKEN}"}', 1],
  ['with: {dag: child}, parallel: [{N: a, AT: "${attempt.id}"}, {N: b, AT: "${attempt.id}"}]', 2],
])(
  'a decision carries the same children on, though their params would now differ: %s',
  async ([call, count], { box }) => {
    box.write('token', 'first-secret');
    await box.start(`secrets: [{name: TOKEN, provider: file, key: <root>/token}]
steps: [{action: dag.run, ${call}}]
---
name: child
steps: [{id: gate, run: echo work >> <root>/tally, approval: {}}]`);
    const { children } = (await box.status()).steps[0];
    box.write('token', 'second-secret');
    for (const child of children) await box.succeeds(approve(child));
    expect((await box.reaches('succeeded')).steps[0].children).toEqual(children);
    expect(box.lines('tally')).toHaveLength(count);
  },
);

const call = '{action: dag.run, with: {dag: child}}';

test.for([
  ['init', call],
  ['success', call],
  ['exit', call],
  ['exit', `{foreach: {items: [a], steps: [${call}]}}`],
])('a handler fails if its child comes to wait, and leaves nothing to decide: %s %s', async ([slot, step], { box }) => {
  const { stderr } = await box.start(`handler_on: {${slot}: ${step}}
steps: [{run: "true"}]
---
name: child
steps: [{id: gate, run: "true", approval: {}}]`);
  expect(stderr).toContain('a handler cannot wait for a person');
  expect((await box.status()).status).toBe(slot === 'init' ? 'aborted' : 'failed');
  expect(await asked(box)).toEqual([]);
});

test("an unwanted child has cleaned up before its parent's next step starts", async ({ box }) => {
  await box.start(`type: chain
steps:
  - {action: dag.run, with: {dag: child}, parallel: [waits, fails], continue_on: {failure: true}}
  - run: echo next >> <root>/tally
---
name: child
handler_on: {abort: {run: sleep 0.3; echo cleaned >> <root>/tally}}
steps: [{id: gate, run: test "$1" = waits, approval: {}}]`);
  expect(box.lines('tally')).toEqual(['cleaned', 'next']);
});

test('a parent hears a stop while an unwanted child cleans up', async ({ box }) => {
  box.workflow(`type: graph
steps:
  - {action: dag.run, with: {dag: child}, parallel: [waits, fails]}
  - run: trap 'echo heard >> <root>/tally; exit 1' TERM; touch <root>/armed; sleep 600 & wait
---
name: child
handler_on:
  abort: {run: 'touch <root>/cleaning; until test -s <root>/tally; do sleep 0.05; done; echo cleaned >> <root>/tally'}
steps: [{id: gate, run: test "$1" = waits, approval: {}}]`);
  box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the clean-up', () => ['armed', 'cleaning'].every((name) => existsSync(join(box.root, name))));
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await box.reaches('aborted');
  expect(box.lines('tally')).toEqual(['heard', 'cleaned']);
});

test('a retried child is kept while an earlier item of its loop waits', async ({ box }) => {
  await box.start(`steps:
  - foreach:
      items: [a, b]
      max_concurrent: 1
      steps: [{action: dag.run, with: {dag: child, params: "\${foreach.item}"}}]
---
name: child
handler_on: {abort: {run: echo abort >> <root>/tally}}
steps: [{id: gate, run: test -e <root>/mended && echo "$1" >> <root>/tally, approval: {}}]`);
  const [a, b] = (await box.status()).steps[0].items.map(({ steps }) => steps[0].children[0]);
  box.write('mended', '');
  await box.succeeds(['retry', '--run-id', 'r', '--sub-run-id', b.id, '--step', 'gate', 'flow']);
  for (const child of [a, b]) {
    await box.succeeds(approve(child));
    await box.settles();
  }
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['a', 'b']);
});
