import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

const review = (step) => `  - id: look
    action: human.task
    with: {prompt: Well?, push_back: {rewind_to: ${step}, form: {type: object, properties: {feedback: {type: string}}}}}`;
const pushBack = (desk, text) => desk.succeeds(desk.decision('push-back', 'look', '--input', `feedback=${text}`));
const agent = '{action: harness.run, with: {provider: aider, prompt: Go}}';
const child = (name, steps = agent) => `---
name: ${name}
worker_selector: {pool: x}
working_dir: ~/repo
steps: [${steps}]`;

/** A worker with a clone of its own at `~/repo`, and an agent that runs this script. */
function builder(machines, name, script, flags = [], labels = 'pool=x') {
  const box = machines.add(name);
  box.repository({ 'a.txt': 'start\n' }, 'user/repo');
  box.program('aider', script);
  const start = () => machines.worker(name, ['-l', labels, '--worker.filesystem', name, ...flags], box);
  return { box, start };
}

const awaitedFilesystem = ({ store }) =>
  eventually(
    'a child that waits',
    async () => {
      const [line] = await store.dispatches.groups();
      return line && JSON.parse(line.route).filesystem;
    },
    15,
  );

test.for([
  ['a child', 'fix'],
  ['a child, with a stricter selector,', 'fix}, worker_selector: {pool: x, gpu: a100'],
  ['a grandchild', 'middle'],
])('feedback for %s of another step waits for the machine that has the edits', async ([, callee], { machines }) => {
  const { desk } = machines;
  const script = 'echo edit$feedback >> a.txt; say $(cat a.txt)';
  const [g1, g2] = ['g1', 'g2'].map((name) => builder(machines, name, script, [], 'pool=x,gpu=a100'));
  const first = await g1.start();
  const started = await desk.start(`type: chain
steps:
  - {action: dag.run, with: {dag: write}}
  - {id: fix, preconditions: [{condition: '\${feedback}', expected: '2'}], continue_on: skipped, action: dag.run, with: {dag: ${callee}}}
${review('fix')}
${child('write')}
${child('fix')}
---
name: middle
steps: [{action: dag.run, with: {dag: fix}}]`);
  expect(started.code, started.stderr).toBe(0);
  await Promise.all([g2.start(), first.stop()]);
  await pushBack(desk, '2');
  expect(await awaitedFilesystem(machines)).toBe('g1');
  await g1.start();
  await machines.reaches('waiting');
  expect(machines.said()).toEqual(['g1 start edit', 'g1 start edit edit2']);
});

/** Ends only once the other machine's agent has begun, so that two children get a machine each. */
const meeting = (desk, other) =>
  `touch ${desk.root}/$(basename $(dirname $HOME)); until test $(ls ${desk.root} | grep -c reprise-test) = 2; do sleep 0.1; done; ${other}`;

test.for(['', ", key: '${foreach.item}'"])(
  'an item of a foreach keeps its machine when the list changes%s',
  async (key, { machines }) => {
    const { desk } = machines;
    const script = meeting(desk, 'echo $N >> items; say $(cat items)');
    await Promise.all(['g1', 'g2'].map((name) => builder(machines, name, script, ['-m', '1']).start()));
    const started = await desk.start(`type: chain
steps:
  - {id: list, output: ITEMS, run: 'test -z "$feedback" && echo ''["x","y"]'' || echo ''["y","x"]'''}
  - foreach: {items: '\${ITEMS}'${key}, steps: [{action: dag.run, with: {dag: edit, params: {N: '\${foreach.item}'}}}]}
${review('list')}
${child('edit')}`);
    expect(started.code, started.stderr).toBe(0);
    await pushBack(desk, 'again');
    await machines.reaches('waiting');
    expect(
      machines
        .said()
        .map((line) => line.slice(3))
        .sort(),
    ).toEqual(['x', 'x x', 'y', 'y y']);
  },
);

test('an agent is not sent to one of two machines that both have edits, until a person chooses', async ({
  machines,
}) => {
  const { desk } = machines;
  const script = meeting(desk, 'echo edit >> a.txt; say edited');
  await Promise.all(['g1', 'g2'].map((name) => builder(machines, name, script, ['-m', '1']).start()));
  const { stderr } = await desk.start(`type: graph
steps:
  - {id: one, action: dag.run, with: {dag: edit}}
  - {id: two, action: dag.run, with: {dag: edit}}
  - {depends: [one, two], action: dag.run, with: {dag: edit}}
${child('edit')}`);
  expect(stderr).toContain('on several filesystems');
  expect(machines.said().sort()).toEqual(['g1 edited', 'g2 edited']);
  expect((await desk.fails(['move', '--run-id', 'r', '--from', 'g3', 'flow'])).stderr).toContain('only on: g');
  await desk.succeeds(['move', '--run-id', 'r', '--from', 'g1', '--to', 'g2', 'flow']);
  await desk.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(machines.said().at(-1)).toBe('g2 edited');
});

test("a review shows a remote child's checkout as its last child left it, round by round", async ({ machines }) => {
  const { desk } = machines;
  const g1 = builder(machines, 'g1', 'echo edit$feedback >> a.txt; git commit -qam work; echo $TOKEN > leak');
  g1.box.env.TOKEN = 'the-s3cret';
  const worker = await g1.start();
  const started = await desk.start(`type: chain
steps:
  - {id: work, action: dag.run, with: {dag: edit}}
  - {action: dag.run, with: {dag: format}}
${review('work')}
${child('edit')}
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
${child('format', "{run: 'echo formatted$feedback > b.txt'}")}`);
  expect(started.code, started.stderr).toBe(0);
  await pushBack(desk, '2');
  await machines.reaches('waiting');
  await worker.stop();
  g1.box.remove('user/repo');

  const reader = machines.add('reader');
  const { stdout } = await reader.succeeds(['review', 'flow']);
  expect(stdout).toMatch(/Changed since round 1.* edit\n\+edit2.*-formatted\n\+formatted2.*The whole change/s);
  expect(stdout).toMatch(/The whole change.* start\n\+edit\n\+edit2.*\+formatted2/s);
  expect(stdout).toMatch(/A secret is in these files of the checkout[^:]*: leak\./);
  const { api } = await serving(reader);
  const change = await api.get('/dag-runs/flow/r/reviews/change?step=look&from=0&to=2');
  expect(change.problems).toEqual([]);
  expect(change.files.map(({ path, added }) => `${path} ${added}`)).toEqual(['a.txt 2', 'b.txt 1', 'leak 1']);
  expect(stdout + JSON.stringify(change)).not.toContain('the-s3cret');
});

test("a review on the child's own filesystem has both agents' commits and the parent's later edits", async ({
  machines,
}) => {
  const { box, start } = builder(machines, 'g1', 'echo edit >> a.txt; git commit -qam work');
  await start();
  box.env.REPRISE_WORKER_FILESYSTEM = 'g1';
  await box.start(`type: chain
steps:
  - {working_dir: ~/repo, action: harness.run, with: {provider: aider, prompt: Go}}
  - {id: work, action: dag.run, with: {dag: edit}}
  - run: echo later >> ~/repo/a.txt
${review('work')}
${child('edit')}`);
  expect((await machines.desk.succeeds(['review', 'flow'])).stdout).toContain(' start\n+edit\n+edit\n+later');
});

test("a secret that only a local child knows does not travel with its parent's review", async ({ machines }) => {
  const { box } = builder(machines, 'a', 'echo $TOKEN > leak');
  box.env.TOKEN = 'the-s3cret';
  await box.start(`type: chain
steps:
  - {id: work, action: dag.run, with: {dag: edit}, worker_selector: local}
  - run: echo more >> ~/repo/leak; echo later >> ~/repo/a.txt
${review('work')}
${child('edit')}
secrets: [{name: TOKEN, provider: env, key: TOKEN}]`);
  const { stdout } = await machines.desk.succeeds(['review', 'flow']);
  expect(stdout).toMatch(/A secret is in these files of the checkout[^:]*: leak\..*\+later/s);
  expect(stdout).not.toContain('the-s3cret');
});

test('two machines that have a checkout at the same path are shown apart', async ({ machines }) => {
  const { desk } = machines;
  const repo = desk.repository({ 'a.txt': 'start\n' });
  for (const name of ['g1', 'g2']) await builder(machines, name, `echo ${name} > a.txt`, [], `is=${name}`).start();
  const { stderr } = await desk.start(`type: chain
steps:
  - {id: work, action: dag.run, with: {dag: edit}, worker_selector: {is: g1}}
  - {action: dag.run, with: {dag: edit}, worker_selector: {is: g2}}
${review('work')}
${child('edit').replace('~/repo', repo)}`);
  expect(stderr).toContain('its child runs apart from a coding agent');
  expect((await desk.succeeds(['review', 'flow'])).stdout).toMatch(/change: \/.*\+g1.*change: g2:\/.*\+g2/s);
});

const onFeedback = `preconditions: [{condition: '\${feedback}', expected: '2'}], continue_on: skipped`;
const editing = 'echo edit$feedback >> a.txt; say $(cat a.txt)';

test("a parent's own agent refuses feedback on a child's edits until the run is moved to them", async ({
  machines,
}) => {
  const { box } = builder(machines, 'home', editing);
  box.env.REPRISE_WORKER_FILESYSTEM = 'home';
  await builder(machines, 'g1', editing).start();
  const { stderr } = await box.start(`type: chain
steps:
  - {action: dag.run, with: {dag: write}}
  - {id: check, working_dir: ~/repo, run: 'true'}
  - {id: fix, ${onFeedback}, working_dir: ~/repo, ${agent.slice(1)}
${review('fix')}
${child('write')}`);
  expect(stderr).toContain(`step "check": it runs apart from a coding agent's edits on "g1"`);
  await pushBack(box, '2');
  expect((await machines.reaches('failed')).error).toMatch(/would apply feedback without .* on "g1"/);
  await box.succeeds(['move', '--run-id', 'r', '--from', 'home', '--to', 'g1', 'flow']);
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(machines.said()).toEqual(['g1 start edit', 'g1 start edit edit2']);
});

test('a selector does not send feedback to a machine on which no agent has worked', async ({ machines }) => {
  for (const name of ['g1', 'g2']) await builder(machines, name, editing, [], `is=${name}`).start();
  await machines.desk.start(`type: chain
steps:
  - {action: dag.run, with: {dag: edit}, worker_selector: {is: g1}}
  - {id: fix, ${onFeedback}, action: dag.run, with: {dag: edit}, worker_selector: {is: g2}}
${review('fix')}
${child('edit')}`);
  await pushBack(machines.desk, '2');
  expect((await machines.reaches('failed')).error).toMatch(/would apply feedback without .* on "g1"/);
  expect(machines.said()).toEqual(['g1 start edit']);
});

test.for([
  ['dag.run', 'dag.enqueue'],
  ['dag.enqueue', 'dag.enqueue'],
  ['dag.enqueue', 'dag.run'],
])('feedback on the edits of a %s follows them through a %s', async ([write, fix], { machines }) => {
  const { desk } = machines;
  const [g1, g2] = ['g1', 'g2'].map((name) => builder(machines, name, editing));
  const first = await g1.start();
  await desk.start(`type: chain
steps:
  - {action: ${write}, with: {dag: edit}}
  - {id: fix, ${onFeedback}, action: ${fix}, with: {dag: edit, params: {feedback: '\${feedback}'}}}
${review('fix')}
${child('edit')}`);
  await machines.hears('g1 start edit');
  await Promise.all([g2.start(), first.stop()]);
  await pushBack(desk, '2');
  expect(await awaitedFilesystem(machines)).toBe('g1');
  await g1.start();
  await machines.hears('g1 start edit edit2');
});

test('an edit on a worker after the approval stops the child that would ship it', async ({ machines }) => {
  const { desk } = machines;
  const g1 = builder(machines, 'g1', 'echo reviewed >> a.txt');
  await g1.start();
  await desk.start(`type: chain
steps:
  - {id: write, action: dag.run, with: {dag: write}}
${review('write')}
  - {action: dag.run, with: {dag: format}}
  - {action: dag.run, with: {dag: ship}}
${child('write')}
${child('format', '{run: echo formatted >> a.txt}')}
${child('ship', '{run: say $(cat a.txt)}')}`);
  g1.box.write('user/repo/a.txt', 'by hand\n');
  await desk.succeeds(desk.decision('complete', 'look'));
  await eventually('round 2', async () => (await desk.status()).steps[1].task.rounds.length === 2);
  await machines.reaches('waiting');
  expect(machines.said()).toEqual([]);
  expect((await desk.run(['review'])).stdout).toMatch(/changed after round 1 opened.*\+by hand/s);

  await desk.succeeds(desk.decision('complete', 'look', '--expected-round', '2'));
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['g1 by hand formatted']);
});
