import { afterAll, describe, expect } from 'vitest';
import { Machines, testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually, isRunning } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

/** The first attempt goes on until it is killed. Each first says whether an earlier one is still alive. */
const endless = `worker_selector: {pool: x}
steps:
  - retry_policy: {limit: 1, interval_sec: 0}
    run: |
      if test -e <root>/pid; then
        case $(ps -o stat= -p $(cat <root>/pid)) in ''|Z*) say alone;; *) say overlap;; esac
      else
        echo $$ > <root>/pid; say began; exec sleep 600
      fi`;
const pool = ['-l', 'pool=x'];

/** Gets a run going on the first worker, and then brings up another. */
async function underway(machines, first, yaml = endless, flags = []) {
  machines.desk.workflow(yaml);
  await machines.desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const a = await first;
  await machines.hears('a began');
  return [a, await machines.worker('b', [...pool, ...flags])];
}

async function expectTakeover(machines, by, since) {
  const { key } = await machines.reaches('succeeded');
  const events = (await machines.store.events(key, 0)).map((text) => JSON.parse(text));
  const claims = events.filter(({ type }) => type === 'run.claimed');
  expect(claims.map(({ worker }) => worker)).toEqual(['a', by]);
  expect(claims[1].at - since).toBeLessThan(30_000);
  expect(events.find(({ type }) => type === 'attempt.ended').error).toContain('interrupted');
  expect(machines.said()).toEqual(['a began', `${by} alone`]);
}

/** The worker is of use again, and has changed nothing of the run that it lost. */
async function expectRecovery(machines, other) {
  const { seq } = await machines.reaches('succeeded');
  await other.stop();
  await machines.desk.succeeds(['enqueue', '--run-id', 'next', 'flow']);
  expect(await machines.reaches('succeeded', 'next')).toMatchObject({ worker: 'a' });
  expect(await machines.reaches('succeeded')).toMatchObject({ seq });
}

test('a step whose worker and keeper are killed is ended by a worker that may not take its run', async ({
  machines,
}) => {
  const { desk } = machines;
  desk.workflow('worker_selector: {pool: x}\nsteps:\n  - run: echo $$ $PPID > <root>/pids; say began; exec sleep 600');
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const a = await machines.worker('a', pool);
  await machines.hears('a began');
  const [step, keeper] = desk.read('pids').split(' ').map(Number);
  a.child.kill('SIGKILL');
  process.kill(keeper, 'SIGKILL');
  await a.ended;
  expect(isRunning(step)).toBe(true);
  await machines.worker('b', [], a.box);
  await eventually('the step to end', () => !isRunning(step));
});

// Each waits for a lease to end.
describe.concurrent('a run is taken over, and never worked on twice at once', () => {
  test('from a killed worker, by one that has its filesystem', async ({ machines }) => {
    const nfs = ['--worker.filesystem', 'nfs'];
    const [a] = await underway(machines, machines.worker('a', [...pool, ...nfs]), `working_dir: <root>\n${endless}`);
    await machines.worker('c', [...pool, ...nfs]);
    const since = Date.now();
    await a.stop('SIGKILL');
    await expectTakeover(machines, 'c', since);
  });

  test('only at home, when a coding agent was at work in its work directory', async ({ machines }) => {
    const box = machines.add('a');
    box.program('aider', 'test -e edits && exec say kept; touch edits; say began; exec sleep 600');
    const step =
      '{action: harness.run, with: {provider: aider, prompt: Go}, retry_policy: {limit: 1, interval_sec: 0}}';
    const [a] = await underway(
      machines,
      machines.worker('a', pool, box),
      `worker_selector: {pool: x}\nsteps: [${step}]`,
    );
    await a.stop('SIGKILL');
    const isRerouted = async () => (await machines.store.dispatches.groups())[0].route.includes('filesystem');
    await eventually('the other worker to turn it down', isRerouted, 60);
    expect((await machines.desk.status()).held).toContain('its files are on the filesystem');
    await machines.worker('a', pool, box);
    await machines.reaches('succeeded');
    expect(machines.said()).toEqual(['a began', 'a kept']);
  });

  test('from a frozen worker', async ({ machines }) => {
    const [a, b] = await underway(machines, machines.worker('a', pool));
    a.child.kill('SIGSTOP');
    await expectTakeover(machines, 'b', Date.now());
    a.child.kill('SIGCONT');
    await expectRecovery(machines, b);
  });

  test('by a neighbour in its home, from a worker that froze just before it started a step', async ({ machines }) => {
    const box = machines.add('a');
    // The checkout is looked at between the commit of the attempt and the agent's launch.
    box.program('git', 'mkdir <root>/looked || exit 1; say began; until test -e <root>/go; do sleep 0.1; done; exit 1');
    box.program('aider', 'say edited');
    machines.desk.workflow(
      'worker_selector: {pool: x}\nsteps: [{action: harness.run, with: {provider: aider, prompt: Go}}]',
    );
    await machines.desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
    const a = await machines.worker('a', pool, box);
    await machines.hears('a began');
    a.child.kill('SIGSTOP');
    box.write('go', '');
    const b = await machines.worker('b', pool, box);
    expect(await machines.reaches('succeeded')).toMatchObject({ worker: 'b' });
    a.child.kill('SIGCONT');
    await expectRecovery(machines, b);
    expect(machines.said()).toEqual(['a began', 'a edited', 'a edited']);
  });

  test('from a worker whose link has gone silent', async ({ machines }) => {
    const link = await machines.link();
    const box = machines.add('a');
    box.env.REPRISE_DATABASE_URL = link.url;
    const [, b] = await underway(machines, machines.worker('a', pool, box));
    link.isSilent = true;
    await expectTakeover(machines, 'b', Date.now());
    link.mend();
    await expectRecovery(machines, b);
  });

  test('by its own worker, when the link is back after the lease has ended', async ({ machines }) => {
    const link = await machines.link();
    const box = machines.add('a');
    box.env.REPRISE_DATABASE_URL = link.url;
    const [a] = await underway(machines, machines.worker('a', pool, box), `working_dir: <root>\n${endless}`);
    link.isSilent = true;
    await eventually('the lease to end', () => a.output.stderr.includes('the lease has ended'), 60);
    link.mend();
    await expectTakeover(machines, 'a', Date.now());
  });

  test('not at all, when the database restarts under load', async ({ onTestFinished }) => {
    const own = await Postgres.create();
    const machines = await Machines.create(own);
    onTestFinished(() => machines.close().then(() => own.remove()));
    const { desk } = machines;
    const step = (name) =>
      `{retry_policy: {limit: 3, interval_sec: 0}, run: 'mkdir <root>/$DAG_RUN_ID.${name} || say twice; sleep 0.3'}`;
    desk.workflow(`type: chain\nworker_selector: {pool: x}\nsteps: [${['x', 'y', 'z'].map(step).join(', ')}]`);
    const ids = Array.from({ length: 16 }, (_, index) => `r${index}`);
    const calls = `{action: dag.enqueue, with: {dag: flow, params: 'N=\${ITEM}'}, parallel: {items: [${ids}]}}`;
    desk.workflow(`steps: [${calls}]`, 'fill');
    await desk.succeeds(['start', 'fill']);
    const boxes = ['a', 'b'].map((name) => machines.add(name));
    boxes[0].write('home/config.yaml', 'queues: {config: [{name: flow, max_concurrency: 4}]}');
    await Promise.all(boxes.map((box, index) => machines.worker('ab'[index], [...pool, '-m', '2'], box)));

    const done = () => machines.store.listRuns({ name: 'flow', statuses: ['succeeded'] }).catch(() => []);
    await eventually('a first run', async () => (await done()).length > 0, 60);
    expect((await done()).length).toBeLessThan(ids.length);
    await own.stop('SIGQUIT');
    await own.start();
    await eventually('every run', async () => (await done()).length === ids.length, 120);
    expect(machines.said()).toEqual([]);
    expect(new Set((await done()).map(({ worker }) => worker))).toEqual(new Set(['a', 'b']));
    expect(await machines.store.dispatches.groups()).toEqual([]);
  });
});

test('while the database is away, a worker that starts waits, and a server says so', async ({ onTestFinished }) => {
  const own = await Postgres.create();
  const machines = await Machines.create(own);
  onTestFinished(() => machines.close().then(() => own.remove()));
  const { desk } = machines;
  const wrong = { env: { REPRISE_DATABASE_URL: own.url('nope') } };
  expect((await desk.fails(['worker'], wrong)).stderr).toContain('"nope" does not exist');
  desk.workflow('worker_selector: {pool: x}\nsteps: [{run: say done}]');
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const [{ api }, idle] = await Promise.all([serving(desk), machines.worker('idle')]);

  await own.stop();
  const { output } = machines.add('a').spawn(['worker', '--worker.health-port', '0', ...pool]);
  await eventually('the worker to wait', () => /waiting for the database.*ECONNREFUSED/.test(output.stderr));
  expect(await api.send('GET', '/cockpit')).toMatchObject({ status: 503, body: { code: 'store_unavailable' } });
  await eventually('three renewals', () => idle.output.stderr.split('could not renew').length > 3);
  expect(idle.output.stderr.match(/ERROR .*ECONNREFUSED/g)).toHaveLength(1);
  await own.start();
  await machines.hears('a done');
});
