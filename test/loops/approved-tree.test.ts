import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { facts } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';

const head = `
type: chain
working_dir: <root>/repo
harnesses: { coder: { binary: coder } }
`;
const write = '{ id: write, action: harness.run, with: { provider: coder, prompt: Work. } }';
const review = '{ id: review, action: human.task, with: { prompt: Ship?, push_back: { rewind_to: write } } }';
const ship = '{ id: ship, run: git add --all && git commit --quiet --message ship }';
const flow = (steps, root = '') => `${head}${root}\nsteps: [${steps.join(', ')}]\n`;

function setUp(box, agent = 'echo reviewed >> app.txt') {
  box.repository({ 'app.txt': 'one\n' });
  box.program('coder', agent);
  return (...args) => execFileSync('git', args, { cwd: box.path('repo'), env: box.env, encoding: 'utf8' }).trim();
}

const stepOf = (view, name) => view.steps.find((step) => step.name === name);

function roundOpens(box, number, name = 'review') {
  return eventually(`round ${number}`, async () => {
    const view = await box.status();
    return view.status === 'waiting' && stepOf(view, name).task.rounds.length === number && view;
  });
}

describe('an approval is of the tree that was shown', () => {
  test('an edit after the round opened is refused, shown, and shipped only when its own round is approved', async ({
    box,
  }) => {
    const git = setUp(box);
    await box.start(flow([write, '{ id: tests, run: echo x >> ../tests }', review, ship]));
    box.write('repo/extra.txt', 'UNREVIEWED\n');

    const first = box.decision('complete', 'review', '--expected-iteration', '0');
    expect((await box.fails(first)).stderr).toMatch(/was not approved.*extra\.txt changed in /);
    const { rounds } = stepOf(await roundOpens(box, 2), 'review').task;
    expect(rounds).toMatchObject([{ iteration: 0, outdated: expect.stringContaining('extra.txt') }, { iteration: 1 }]);
    expect(rounds[0].decision).toBeUndefined();

    expect((await box.fails(first)).stderr).toContain('iteration 1, not 0');
    expect((await box.fails(box.decision('complete', 'review'))).stderr).toContain('has opened again');
    const { stdout } = await box.run(['review']);
    expect(stdout).toContain('+UNREVIEWED');
    expect(stdout).toMatch(/changed after round 1 opened: extra\.txt.*stale/s);
    expect(git('log', '--format=%s')).toBe('start');

    await box.succeeds(box.decision('complete', 'review', '--expected-iteration', '1'));
    await box.reaches('succeeded');
    expect(git('show', '--name-only', '--format=')).toBe('app.txt\nextra.txt');
    expect(box.lines('tests')).toHaveLength(1);
  });

  test('an edit made between two steps after the approval is not taken for theirs', async ({ box }) => {
    const git = setUp(box);
    const steps = [
      write,
      review.replace('{ id: review,', '{ id: review, depends: write,'),
      '{ id: ci, run: "until test -e ../green; do sleep 0.05; done" }',
      '{ id: format, depends: review, run: git commit --all --quiet --message saved && echo formatted >> app.txt }',
      ship.replace('{ id: ship,', '{ id: ship, depends: [format, ci],'),
    ];
    box.workflow(flow(steps).replace('type: chain', 'type: graph'));
    box.spawn(['start', '--run-id', 'r', 'flow']);
    await eventually('the round', async () => (await box.run(['inbox'])).stdout.includes('review'));
    await box.succeeds(box.decision('complete', 'review'));
    await eventually('the snapshot', async () => (await facts(box)).includes('snapshot.ended'));
    box.write('repo/extra.txt', 'UNREVIEWED\n');
    box.write('green', '');

    expect(stepOf(await roundOpens(box, 2), 'review').task.rounds[0].outdated).toMatch(/extra\.txt changed in \S+$/);
    expect(git('log', '--format=%s')).toBe('saved\nstart');
  });

  test('work that was stashed when its round opened again is not put back unseen', async ({ box }) => {
    const git = setUp(box);
    await box.start(flow([write, review, ship]));
    git('stash');
    await box.fails(box.decision('complete', 'review'));
    await roundOpens(box, 2);
    git('stash', 'pop');

    const { stderr } = await box.fails(box.decision('complete', 'review', '--expected-round', '2'));
    expect(stderr).toMatch(/was not approved.*app\.txt changed in /);
    await roundOpens(box, 3);
    expect(git('log', '--format=%s')).toBe('start');
  });

  test('a checkout that was away when its round opened again is shown when it is back', async ({ box }) => {
    const git = setUp(box);
    await box.start(flow([write, review, ship]));
    renameSync(box.path('repo'), box.path('away'));
    await box.fails(box.decision('complete', 'review'));
    await roundOpens(box, 2);
    await box.succeeds(box.decision('complete', 'review', '--expected-round', '2'));
    expect((await box.reaches('failed')).error).toContain(`the working directory ${box.path('repo')} is gone`);

    renameSync(box.path('away'), box.path('repo'));
    box.write('repo/extra.txt', 'UNREVIEWED\n');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    await roundOpens(box, 3);
    expect(git('log', '--format=%s')).toBe('start');
  });

  test('an agent that only commits what was there has made a change', async ({ box }) => {
    const git = setUp(box, 'git commit --quiet --all --message tidy');
    box.write('repo/app.txt', 'mine\n');
    await box.start(flow([write, review, ship]));
    box.write('repo/extra.txt', 'UNREVIEWED\n');

    expect((await box.fails(box.decision('complete', 'review'))).stderr).toMatch(/was not approved.*extra\.txt/);
    await roundOpens(box, 2);
    expect(git('log', '--format=%s')).toBe('tidy\nstart');
  });

  test('another branch is refused, though its files are the same', async ({ box }) => {
    const git = setUp(box);
    await box.start(flow([write, review, ship]));
    git('switch', '--quiet', '--create', 'release');
    const { stderr } = await box.fails(box.decision('complete', 'review'));
    expect(stderr).toContain('is on the branch release, not the branch main');
  });

  test("the refusal names another run's agent that wrote in the same checkout", async ({ box }) => {
    setUp(box, 'echo work > "$DAG_RUN_ID.txt"');
    await box.start(flow([write, review, ship]));
    await box.succeeds(['start', '--run-id', 'rival', 'flow']);
    const { stderr } = await box.fails(box.decision('complete', 'review'));
    expect(stderr).toMatch(/rival\.txt changed in \S+ \(by step "write" of run flow:rival\)/);
  });

  test('an edit between the approval and the resume stops everything after the task', async ({ box }) => {
    const git = setUp(box);
    await box.start(`${head.replace('chain', 'graph')}
steps:
  - ${write}
  - { id: review, depends: write, action: human.task, with: { prompt: Ship? } }
  - { id: window, action: human.task, with: { prompt: Now? } }
  - { id: ship, depends: [review, window], run: git commit -qam ship }
`);
    await box.succeeds(box.decision('complete', 'review'));
    box.write('repo/app.txt', 'UNREVIEWED\n');
    await box.succeeds(box.decision('complete', 'window'));

    const view = await roundOpens(box, 2);
    expect(stepOf(view, 'ship').status).toBe('not_started');
    expect(stepOf(view, 'review').iteration).toBe(1);
    expect(git('log', '--format=%s')).toBe('start');
  });

  test('a gate opens again without running its step again', async ({ box }) => {
    setUp(box);
    await box.start(flow([write.replace(/ }$/, ', approval: {} }'), ship]));
    box.write('repo/extra.txt', 'x');
    await box.fails(['approval', 'approve', '--run-id', 'r', '--step', 'write', 'flow']);
    expect(stepOf(await roundOpens(box, 2, 'write'), 'write').attempts).toHaveLength(1);
    await box.succeeds(['approval', 'approve', '--run-id', 'r', '--step', 'write', '--expected-round', '2', 'flow']);
    await box.reaches('succeeded');
  });

  test("a child's gate guards its parent's steps", async ({ box }) => {
    const git = setUp(box);
    box.workflow(flow([write.replace(/ }$/, ', approval: {} }')]), 'child');
    await box.start(flow(['{ id: call, action: dag.run, with: { dag: child } }', ship]));
    const [{ id }] = (await box.status()).steps[0].children;
    const approve = ['approval', 'approve', '--run-id', 'r', '--sub-run-id', id, '--step', 'write'];
    box.write('repo/extra.txt', 'x');
    expect((await box.fails([...approve, 'flow'])).stderr).toContain('extra.txt');
    await box.reaches('waiting');
    expect(git('log', '--format=%s')).toBe('start');
    await box.succeeds([...approve, '--expected-round', '2', 'flow']);
    await box.reaches('succeeded');
  });

  test('a plan binds no tree', async ({ box }) => {
    setUp(box, 'echo a plan');
    await box.start(flow([write, review, '{ id: go, run: "true" }']));
    box.write('repo/extra.txt', 'x');
    await box.succeeds(box.decision('complete', 'review'));
    await box.reaches('succeeded');
  });

  test('a push-back needs no unchanged tree', async ({ box }) => {
    setUp(box);
    await box.start(flow([write, review, ship]));
    box.write('repo/extra.txt', 'x');
    await box.succeeds(box.decision('push-back', 'review'));
    await roundOpens(box, 2);
  });
});

describe('a retry after an approval', () => {
  const format = '{ id: format, run: echo formatted >> app.txt }';
  const flaky = '{ id: ship, run: test -e ../mended && git commit -qam ship }';

  async function failsToShip(box, root) {
    await box.start(flow([write, '{ id: tests, run: echo x >> ../tests }', review, format, flaky], root));
    await box.succeeds(box.decision('complete', 'review'));
    await box.reaches('failed');
    box.write('mended', '');
  }

  test("ships what the run's own steps made of the approved tree, and runs no init", async ({ box }) => {
    const git = setUp(box);
    const root =
      'preconditions: git diff --quiet\nhandler_on: { init: { run: "git reset -q --hard; echo x >> ../init" } }';
    await failsToShip(box, root);
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect(git('show', 'HEAD:app.txt')).toBe('one\nreviewed\nformatted');
    expect(box.lines('init')).toHaveLength(1);
  });

  test('does not ship an edit made since the run failed', async ({ box }) => {
    const git = setUp(box);
    await failsToShip(box);
    box.write('repo/app.txt', 'UNREVIEWED\n');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    await roundOpens(box, 2);
    expect(git('log', '--format=%s')).toBe('start');
  });

  test('of an earlier step voids it, and checks and asks again', async ({ box }) => {
    const git = setUp(box);
    await failsToShip(box);
    await box.succeeds(['retry', '--run-id', 'r', '--step', 'write', 'flow']);
    expect(stepOf(await roundOpens(box, 2), 'review').iteration).toBe(1);
    expect(box.lines('tests')).toHaveLength(2);
    expect(git('log', '--format=%s')).toBe('start');
  });

  test('runs no init over approved work that was being asked about again', async ({ box }) => {
    setUp(box);
    await failsToShip(box, 'handler_on: { init: { run: git reset -q --hard } }');
    box.write('repo/extra.txt', 'UNREVIEWED\n');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    await roundOpens(box, 2);
    await box.succeeds(['stop', '--run-id', 'r', 'flow']);
    await box.reaches('aborted');

    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    await roundOpens(box, 3);
    expect(box.lines('repo/app.txt')).toEqual(['one', 'reviewed', 'formatted']);
  });

  test('runs init again when nothing had been approved', async ({ box }) => {
    setUp(box, 'test -e ../mended && echo reviewed >> app.txt');
    await box.start(flow([write, review], 'handler_on: { init: { run: echo x >> ../init } }'));
    box.write('mended', '');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect(box.lines('init')).toHaveLength(2);
  });
});

describe('approvals inside other steps', () => {
  const gated = write.replace(/ }$/, ', approval: {} }');
  const flaky = '{ id: ship, run: test -e ../mended && git commit -qam ship }';
  const call = (id) => `{ id: ${id}, action: dag.run, with: { dag: child } }`;
  const loop = (items, ...body) => `{ id: each, foreach: { items: ${items}, max_concurrent: 1, steps: [${body}] } }`;

  /** Gives the approval that `status` prints for whatever waits. */
  async function approveOpen(box) {
    await box.reaches('waiting');
    const { stdout } = await box.run(['status', '--run-id', 'r', 'flow']);
    const [, command] = /reprise (approval approve .*)/.exec(stdout);
    return box.run(command.split(' ').map((word) => word.replaceAll("'", '')));
  }

  test.for([
    ['a child run', call('call')],
    ['a loop', loop('[1]', call('call'))],
  ])('in %s that has ended, it is asked for again after an edit', async ([, step], { box }) => {
    const git = setUp(box);
    box.workflow(flow([gated]), 'child');
    await box.start(flow([step, flaky]));
    await approveOpen(box);
    await box.reaches('failed');
    box.write('mended', '');
    box.write('repo/app.txt', 'by hand\n');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect([(await box.status()).status, git('log', '--format=%s')]).toEqual(['waiting', 'start']);
    await approveOpen(box);
    await box.reaches('succeeded');
    expect(git('show', 'HEAD:app.txt')).toBe('by hand');
  });

  const format = '{ id: format, run: echo formatted >> app.txt }';
  test.for([
    ['child runs', [call('first'), call('second')]],
    ['loop items', [loop('[1, 2]', call('call'))]],
  ])('two %s in one checkout need one approval each', async ([, steps], { box }) => {
    const git = setUp(box);
    box.workflow(flow([gated, format]), 'child');
    await box.start(flow([...steps, ship]));
    await approveOpen(box);
    await approveOpen(box);
    await box.reaches('succeeded');
    expect(git('show', 'HEAD:app.txt')).toBe('one\nreviewed\nformatted\nreviewed\nformatted');
  });
});

describe('two reviews in a row', () => {
  const second = '{ id: second, action: human.task, with: { prompt: Agreed? } }';

  async function editBeforeSecond(box, between) {
    setUp(box);
    await box.start(flow([write, review, ...between, second, ship]));
    await box.succeeds(box.decision('complete', 'review'));
    await roundOpens(box, 1, 'second');
    box.write('repo/extra.txt', 'x');
    await box.fails(box.decision('complete', 'second'));
  }

  test('of the same tree are both asked again', async ({ box }) => {
    await editBeforeSecond(box, []);
    expect(stepOf(await roundOpens(box, 2), 'second').status).toBe('not_started');
  });

  test('with work between them leave that work done', async ({ box }) => {
    await editBeforeSecond(box, ['{ id: format, run: echo x >> ../formats; echo formatted >> app.txt }']);
    await roundOpens(box, 2, 'second');
    await box.succeeds(box.decision('complete', 'second', '--expected-round', '2'));
    await box.reaches('succeeded');
    expect(box.lines('formats')).toHaveLength(1);
  });
});

describe('a working directory', () => {
  test('that is gone fails the step by name, and is not made again', async ({ box }) => {
    box.write('site/index.html', '');
    await box.start(`
type: chain
steps:
  - { id: build, working_dir: <root>/site, run: "true" }
  - { id: review, action: human.task, with: { prompt: Ship? } }
  - { id: ship, working_dir: <root>/site/public, run: "true" }
`);
    box.remove('site');
    await box.succeeds(box.decision('complete', 'review'));
    expect((await box.reaches('failed')).error).toContain(`the working directory ${box.path('site')} is gone`);
    expect(box.exists('site')).toBe(false);
  });

  test('is created for a command, but not for an agent or its check', async ({ box }) => {
    box.program('coder', 'true');
    const looping = write.replace(/ }$/, ', repeat_policy: { repeat: until, condition: "false", limit: 2 } }');
    const { stderr } = await box.start(flow(['{ id: plain, working_dir: <root>/new, run: "true" }', looping]));
    expect(stderr).toContain(`the working directory ${box.path('repo')} does not exist`);
    expect([box.exists('new'), box.exists('repo')]).toEqual([true, false]);
  });
});
