import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually } from '../support/sandbox.ts';
import { land, review, shop, write } from '../workspace/shop.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

const directoriesOf = (box) => box.sh('find home -maxdepth 5 -name workspace');

/** A remote repository that every home can reach, and workers whose agent and check run these scripts. */
function fleet(machines, agent, check = 'true') {
  const { desk } = machines;
  desk.repository({ 'app.txt': 'one\n' });
  desk.sh('git clone -q --bare repo remote.git; git -C repo remote add origin ../remote.git');
  const config = 'queues: { config: [{ name: flow, max_concurrency: 2 }] }';
  desk.write('home/config.yaml', config);
  desk.workflow(`type: chain
worker_selector: { pool: x }
workspace: { repo: "file://<root>/remote.git" }
sandbox: false
harnesses: { coder: { binary: coder } }
steps: [${write.replace('with:', 'checks: [verify], baseline: false, with:')}, ${review}, ${land('push')}]`);
  return {
    worker(name, box = machines.add(name)) {
      box.write('home/config.yaml', config);
      box.program('coder', agent.replaceAll('<desk>', desk.root));
      box.program('verify', check.replaceAll('<desk>', desk.root));
      return machines.worker(name, ['-l', 'pool=x', '--worker.filesystem', name, '--worker.max-active-runs', '1'], box);
    },
    round: (number, id = 'r') =>
      eventually(
        `round ${number}`,
        async () => (await machines.reaches('waiting', id)).openTasks[0].round === number,
        90,
      ),
    approve: (id, number = 1) =>
      desk.succeeds([
        'human-task',
        'complete',
        '--run-id',
        id,
        '--step',
        'review',
        '--expected-round',
        `${number}`,
        'flow',
      ]),
    moveBase: () =>
      desk.sh('cd repo; echo moved > moved.txt; git add .; git commit -qm moved; git push -q origin main'),
    remote: (args) => desk.sh(`git -C remote.git ${args}`),
  };
}

test('a run goes from worker to worker with its files, is opened and forked at a desk, and lands', async ({
  machines,
}) => {
  const { desk } = machines;
  const { worker, round, approve, moveBase, remote } = fleet(
    machines,
    'echo "${feedback:-first}" >> app.txt; say $(cat app.txt)',
  );
  const a = await worker('a');
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await round(1);
  await a.stop();
  const b = await worker('b');
  expect((await desk.succeeds(['review', 'flow:r'])).stdout).toContain('+first');

  const opened = (await desk.succeeds(['open', 'flow:r'])).stdout.trim();
  desk.sh(`echo hand >> ${opened}/app.txt`);
  await desk.succeeds(desk.decision('push-back', 'review', '--input', 'feedback=second'));
  await round(2);
  expect(machines.said()).toEqual(['a one first', 'b one first hand second']);

  await desk.succeeds(['open', 'flow:r']);
  desk.sh(`echo late > ${opened}/late.txt`);
  expect((await desk.fails(desk.decision('complete', 'review'))).stderr).toContain('late.txt');
  await round(3);
  expect((await desk.succeeds(['review', 'flow:r'])).stdout).toContain('+late');

  await desk.succeeds(['fork', 'flow:r', '--round', '1', '--run-id', 'f']);
  await desk.succeeds([
    'human-task',
    'push-back',
    '--run-id',
    'f',
    '--step',
    'review',
    '--input',
    'feedback=forked',
    'flow',
  ]);
  await machines.hears('b one first forked');
  await round(2, 'f');
  await desk.succeeds(['stop', 'flow:f']);
  await machines.reaches('aborted', 'f');

  moveBase();
  await approve('r', 3);
  await machines.reaches('succeeded');
  expect(remote('log --format=%s')).toBe('Add a line.\nmoved\nstart');
  expect(remote('show main:app.txt main:late.txt')).toBe('one\nfirst\nhand\nsecond\nlate');
  expect([directoriesOf(a.box) !== '', directoriesOf(b.box)]).toEqual([true, '']);
  await worker('a', a.box);
  await eventually("the first worker's directory to go", () => directoriesOf(a.box) === '');
});

test('landings on two workers take turns, each checked on its final base', async ({ machines }) => {
  const { desk } = machines;
  const check = `[ -e moved.txt ] || exit 0; say checks $(ls); until [ -e <desk>/go ]; do sleep 0.1; done`;
  const { worker, round, approve, moveBase, remote } = fleet(machines, 'touch $DAG_RUN_ID', check);
  await Promise.all([worker('a'), worker('b')]);
  for (const id of ['p', 'q']) await desk.succeeds(['enqueue', '--run-id', id, 'flow']);
  for (const id of ['p', 'q']) await round(1, id);
  moveBase();
  await approve('p');
  await eventually('the first check', () => machines.said().length > 0, 90);
  await approve('q');
  const waits = async () =>
    (await desk.run(['logs', 'flow:q', '--step', 'land'])).stdout.includes('waiting for flow:p');
  await eventually('the second to wait', waits, 90);
  desk.write('go', '');
  for (const id of ['p', 'q']) await machines.reaches('succeeded', id);
  const said = machines.said();
  expect(said.map((line) => line.slice(2))).toEqual(['checks app.txt moved.txt p', 'checks app.txt moved.txt p q']);
  expect(said[0][0]).not.toBe(said[1][0]);
  expect(remote('rev-list --count main')).toBe('4');
});

test('an agent that dies with its machine begins again on another, from the last snapshot', async ({ machines }) => {
  const agent = 'echo work >> app.txt; say $(cat app.txt); until [ -e <desk>/go ]; do sleep 0.1; done';
  const { worker, round } = fleet(machines, agent);
  const a = await worker('a');
  await machines.desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await machines.hears('a one work');
  a.box.close();
  machines.desk.write('go', '');
  await worker('b');
  await round(1);
  expect(machines.said()).toEqual(['a one work', 'b one work']);
});

test('a waiting run is whole after a backup, and after a migration of that backup', async ({ machines }) => {
  const box = machines.add('laptop');
  const { REPRISE_DATABASE_URL } = box.env;
  delete box.env.REPRISE_DATABASE_URL;
  const { flow, start, round, approve, sh } = shop(box, 'echo "${feedback:-first}" >> app.txt');
  flow([write.replace('with:', 'working_dir: ., with:'), review, land()]);
  await start();
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=second'));
  await round(2);
  await box.settles();
  await box.succeeds(['backup', 'copy']);
  box.remove('home');
  sh('git branch -D reprise/flow/r; git reflog expire --expire=now --all; git gc -q --prune=now');

  box.env.REPRISE_HOME = box.path('copy');
  expect((await box.succeeds(['review', 'flow:r'])).stdout).toContain('+second');
  expect(box.sh(`cat ${(await box.succeeds(['open', 'flow:r'])).stdout.trim()}/app.txt`)).toBe('one\nfirst\nsecond');
  await box.succeeds(['migrate'], { env: { REPRISE_DATABASE_URL } });
  box.remove('copy');

  Object.assign(box.env, { REPRISE_DATABASE_URL, REPRISE_HOME: box.path('other') });
  expect((await box.succeeds(['review', 'flow:r'])).stdout).toContain('+second');
  await box.succeeds(box.decision('push-back', 'review', '--from-round', '1', '--input', 'feedback=third'));
  await round(3);
  await approve(3);
  await machines.reaches('succeeded');
  expect(sh('git rev-list --count main; cat app.txt')).toBe('2\none\nfirst\nthird');
});
