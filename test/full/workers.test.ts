import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { PASSWORD, Postgres } from '../support/postgres.ts';
import { eventually, isRunning } from '../support/sandbox.ts';
import { agent, dimeAReply, init, result, standInClaude, works } from '../usage/stand-in.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

const review = `  - id: look
    action: human.task
    with: {prompt: Well?, push_back: {rewind_to: work, form: {type: object, properties: {feedback: {type: string}}}}}`;
const pushBack = (desk, text) => desk.succeeds(desk.decision('push-back', 'look', '--input', `feedback=${text}`));

test('the outer loop stays with its files, until it is moved on purpose', async ({ machines }) => {
  const { desk } = machines;
  const a = await machines.worker('a', ['-l', 'os=linux,repo=app']);
  const started = await desk.start(`type: chain
worker_selector: {repo: app}
steps:
  - {id: work, run: 'echo "edit$feedback" >> edits; say $(cat edits); echo logged-$feedback'}
${review}
  - run: say done`);
  expect(started.code, started.stderr).toBe(0);
  expect(await machines.reaches('waiting')).toMatchObject({ worker: 'a' });
  await eventually('the job to go', async () => (await postgres.query('table bullmq.job', machines.url)).length === 0);

  await Promise.all([machines.worker('b', ['-l', 'repo=app']), a.stop()]);
  expect((await pushBack(desk, '2')).stderr).toMatch(/its files are on the filesystem .* reprise move|`reprise move`/);
  expect(await desk.status()).toMatchObject({ status: 'queued', held: expect.stringContaining('its files are on') });
  const again = await machines.worker('a', ['-l', 'repo=app'], a.box);
  await machines.reaches('waiting');

  await again.stop();
  await pushBack(desk, '3');
  await desk.fails(['move', '--run-id', 'r', '--to', 'nobody', 'flow']);
  await machines.worker('other', ['-l', 'repo=site']);
  expect((await desk.fails(['move', '--run-id', 'r', '--to', 'other', 'flow'])).stderr).toContain('labels repo=app');
  await desk.succeeds(['move', '--run-id', 'r', '--to', 'b', 'flow']);
  await machines.reaches('waiting');
  await desk.succeeds(desk.decision('complete', 'look'));
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['a edit', 'a edit edit2', 'b edit3', 'b done']);
  expect((await desk.succeeds(['logs', 'flow'])).stdout).toMatch(/logged-2.*logged-3/s);
});

test('a run with no files resumes anywhere, and no secret or host variable crosses the database', async ({
  machines,
}) => {
  const { desk } = machines;
  const [a, b] = ['a', 'b'].map((name) => machines.add(name));
  for (const box of [a, b]) Object.assign(box.env, { TOKEN: 'the-s3cret', REGION: 'host-north' });
  Object.assign(desk.env, { REPRISE_DEFAULT_EXECUTION_MODE: 'distributed', DAGU_MINE: 'desk-only' });
  const first = await machines.worker('a', [], a);
  await desk.start(`type: chain
secrets: [{name: KEY, provider: env, key: TOKEN}]
env: {WHERE: '\${REGION}'}
steps:
  - {id: work, run: 'say $KEY $WHERE $HOME $DAGU_MINE $REPRISE_DATABASE_URL'}
${review}
  - run: say $(dagu history --format csv | grep -c '^flow,')`);
  await Promise.all([machines.worker('b', [], b), first.stop()]);
  await pushBack(desk, 'again');
  await machines.reaches('waiting');
  const stored = await machines.dump();
  expect(stored).toContain('run.claimed');
  for (const text of ['the-s3cret', 'host-north', 'desk-only', PASSWORD, a.env.HOME])
    expect(stored).not.toContain(text);
  await desk.succeeds(desk.decision('complete', 'look'));
  await machines.reaches('succeeded');
  const line = (name, box) => `${name} the-s3cret host-north ${box.env.HOME}`;
  expect(machines.said()).toEqual([line('a', a), line('b', b), 'b 1']);
});

test('a selector that nothing matches holds up nobody, and a limit holds across workers', async ({ machines }) => {
  const { desk } = machines;
  const declaring = machines.add('a');
  declaring.write('home/config.yaml', 'queues: {config: [{name: pair, max_concurrency: 2}]}');
  desk.workflow(`queue: pair
worker_selector: {os: linux}
steps: [{run: 'say in $DAG_RUN_ID; until test -e <root>/go; do sleep 0.1; done; say out $DAG_RUN_ID'}]`);
  const lonely = await desk.succeeds(['enqueue', '--run-id', 'r', '--worker-label', 'os=mac', 'flow']);
  expect(lonely.stderr).toContain('no worker with the labels os=mac is up');
  const ids = ['1', '2', '3', '4'];
  for (const id of ids) await desk.succeeds(['enqueue', '--run-id', id, 'flow']);
  await machines.worker('a', ['-l', 'os=linux', '-m', '1'], declaring);
  await machines.worker('b', ['-l', 'os=linux']);
  await machines.hears('b in 2');
  expect((await desk.status('flow', '3')).held).toContain('at its limit of 2');
  expect(machines.said().sort()).toEqual(['a in 1', 'b in 2']);
  desk.write('go', '');
  for (const id of ids) await machines.reaches('succeeded', id);
  expect(await desk.status()).toMatchObject({ status: 'queued', held: 'no worker with the labels os=mac is up' });
});

test('a child goes to its own worker, gets its feedback there, and hears a stop', async ({ machines }) => {
  const { desk } = machines;
  const [first] = await Promise.all([
    machines.worker('g1', ['-l', 'gpu=yes']),
    machines.worker('a', ['-l', 'role=lead']),
  ]);
  const started = await desk.start(`type: chain
worker_selector: {role: lead}
env: {TOPIC: cats, PRIVATE: '\${HOME}'}
steps:
  - {id: work, action: dag.run, with: {dag: train}, worker_selector: {gpu: 'yes'}}
${review}
---
name: train
working_dir: <root>
handler_on: {abort: {run: say cleaned}}
steps: [{run: 'say $TOPIC $PRIVATE $feedback; test "$feedback" != hang || sleep 600'}]`);
  expect(started.code, started.stderr).toBe(0);
  await Promise.all([machines.worker('g2', ['-l', 'gpu=yes']), first.stop()]);
  await pushBack(desk, 'hang');
  const root = await machines.reaches('running');
  const child = await eventually('the second child', async () => {
    return (await machines.store.listRuns({ parentKey: root.key, statuses: ['queued'] }))[0];
  });
  const { stdout } = await desk.succeeds(['status', '--run-id', 'r', '--sub-run-id', child.id, 'flow']);
  expect(stdout).toContain('its files are on the filesystem');
  await machines.worker('g1', ['-l', 'gpu=yes'], first.box);
  await machines.hears('g1 cats hang');
  await desk.succeeds(['stop', 'flow']);
  await machines.reaches('aborted');
  expect(machines.said()).toEqual(['g1 cats', 'g1 cats hang', 'g1 cleaned']);
});

test("an agent on another worker is told of the failed check of its parent's loop", async ({ machines }) => {
  const { box } = await machines.worker('g', ['-l', 'gpu=yes']);
  standInClaude(box, init, result());
  await machines.desk.start(`steps:
  - action: dag.run
    with: {dag: train}
    worker_selector: {gpu: 'yes'}
    repeat_policy: {repeat: until, condition: 'expr 40 + 2; false', limit: 2}
---
name: train
steps: [{${agent()}}]`);
  expect(box.lines('calls').map((call) => /Failed Check.* 42 /.test(call))).toEqual([false, true]);
});

test('a child whose machine is gone is moved from under its parent, and takes no secret along', async ({
  machines,
}) => {
  const { desk } = machines;
  const first = await machines.worker('g1', ['-l', 'gpu=yes']);
  desk.workflow('worker_selector: {gpu: yes}\nworking_dir: <root>\nsteps: [{run: say trained}]', 'train');
  await desk.start(`type: chain
working_dir: <root>
steps:
  - {id: work, action: dag.run, with: {dag: train}}
${review}`);
  await Promise.all([machines.worker('g2', ['-l', 'gpu=yes']), first.stop()]);
  await pushBack(desk, 'again');
  await eventually('the second child', async () => (await machines.store.dispatches.groups()).length > 0);
  await desk.succeeds(['move', '--run-id', 'r', 'flow']);
  expect((await machines.reaches('waiting')).placement.filesystem).toBeDefined();
  expect(machines.said()).toEqual(['g1 trained', 'g2 trained']);

  const passing = "steps: [{action: dag.run, with: {dag: train, params: {K: '${KEY}'}}}]";
  desk.workflow(`secrets: [{name: KEY, provider: env, key: TOKEN}]\n${passing}`, 'leaky');
  const { stderr } = await desk.fails(['start', 'leaky'], { env: { TOKEN: 'the-s3cret' } });
  expect(stderr).toContain('a secret cannot be passed to a child on another machine');
  expect(await machines.dump()).not.toContain('the-s3cret');
});

test('feedback reaches the files of a grandchild, under a child that has none', async ({ machines }) => {
  const { desk } = machines;
  const first = await machines.worker('g1', ['-l', 'gpu=yes']);
  await desk.start(`type: chain
steps:
  - {id: work, action: dag.run, with: {dag: middle}}
${review}
---
name: middle
steps: [{action: dag.run, with: {dag: train}, worker_selector: {gpu: 'yes'}}]
---
name: train
working_dir: <root>
steps: [{run: say trained}]`);
  await Promise.all([machines.worker('g2', ['-l', 'gpu=yes']), first.stop()]);
  await pushBack(desk, 'again');
  const line = await eventually('the second grandchild', async () => (await machines.store.dispatches.groups())[0]);
  expect(JSON.parse(line.route).filesystem).toBeDefined();
  await machines.worker('g1', ['-l', 'gpu=yes'], first.box);
  await machines.reaches('waiting');
  expect(machines.said()).toEqual(['g1 trained', 'g1 trained']);
});

test("a step's timeout ends its child on a worker", async ({ machines }) => {
  await machines.worker('a', ['-l', 'gpu=yes']);
  const { code, stderr } = await machines.desk.start(`steps:
  - {action: dag.run, with: {dag: hang}, worker_selector: {gpu: 'yes'}, timeout_sec: 10}
---
name: hang
steps: [{run: 'echo $$ > <root>/pid; exec sleep 600'}]`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/timed out|timeout/)]);
  expect(isRunning(machines.desk.lines('pid')[0])).toBe(false);
  const root = await machines.reaches('failed');
  expect(await machines.store.listRuns({ parentKey: root.key })).toMatchObject([{ status: 'aborted', worker: 'a' }]);
});

test('a worker that is told to stop finishes its run, and takes no other', async ({ machines }) => {
  const { desk } = machines;
  const a = await machines.worker('a', ['-l', 'os=linux']);
  desk.workflow(`type: chain
worker_selector: {os: linux}
steps: [{run: 'say began; until test -e <root>/go; do sleep 0.1; done'}, {run: say done}]`);
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await machines.hears('a began');
  const ended = a.stop();
  await eventually('the worker to drain', () => a.output.stderr.includes('waiting for 1 run '));
  const later = await desk.succeeds(['enqueue', '--run-id', 'later', '--queue', 'other', 'flow']);
  expect(later.stderr).toContain('no worker with the labels os=linux is up');
  desk.write('go', '');
  expect((await ended).code).toBe(0);
  await machines.reaches('succeeded');
  await machines.reaches('queued', 'later');
  expect(machines.said()).toEqual(['a began', 'a done']);
});

test("a child on a worker is held to its root's budget", async ({ machines }) => {
  const { desk } = machines;
  const { box } = await machines.worker('a', ['-l', 'agents=yes']);
  standInClaude(box, init, result());
  const { stderr } = await desk.start(`budget: {tokens: 1000}
steps: [{action: dag.run, with: {dag: twice}, worker_selector: {agents: yes}}]
---
name: twice
type: chain
steps: [{${agent()}}, {${agent()}}]`);
  expect(stderr).toContain('budget reached');
  expect(box.lines('calls')).toHaveLength(1);
  await desk.succeeds(['retry', '--run-id', 'r', '--budget', 'tokens=5000', 'flow']);
  expect(await desk.status()).toMatchObject({ status: 'succeeded', usage: { calls: 2 } });
});

test('agents on two workers draw on one budget, that of a child in the middle', async ({ machines }) => {
  const { desk } = machines;
  for (const name of ['a', 'b']) {
    const box = machines.add(name);
    box.write('home/config.yaml', dimeAReply);
    standInClaude(box, init, works('a'), works('b'), works('c'), 'sleep 600');
    await machines.worker(name, ['-l', `is=${name}`], box);
  }
  const on = (name) => `{id: ${name}, action: dag.run, with: {dag: leaf}, worker_selector: {is: ${name}}}`;
  // A cap of its own keeps the stand-in from being trusted to stop at its share, which only the real CLI does.
  const { stderr } = await desk.start(`steps: [{action: dag.run, with: {dag: middle}}]
---
name: middle
type: graph
budget: {usd: 0.55}
steps: [${on('a')}, ${on('b')}]
---
name: leaf
steps: [{${agent(', max_budget_usd: 9')}}]`);
  expect(stderr).toContain('may spend $0.55');
  const usage = { calls: 2, inputTokens: 6000, usd: 0.6, estimated: 2 };
  expect((await desk.status()).usage).toMatchObject(usage);
  expect(JSON.parse((await desk.succeeds(['spending', '--json'])).stdout).usage).toMatchObject(usage);
});

test('a worker that lacks a variable that the run began with leaves it queued', async ({ machines }) => {
  const { desk } = machines;
  const a = machines.add('a');
  a.env.REGION = 'north';
  const first = await machines.worker('a', ['-l', 'pool=x'], a);
  await desk.start(`type: chain
worker_selector: {pool: x}
env: {WHERE: '\${REGION}'}
steps:
  - {id: work, run: say $WHERE}
${review}`);
  await Promise.all([machines.worker('b', ['-l', 'pool=x']), first.stop()]);
  await pushBack(desk, 'again');
  await eventually('the reason', async () => (await desk.status()).held?.includes('began with REGION set'));
  await machines.worker('a', ['-l', 'pool=x'], a);
  await machines.reaches('waiting');
  expect(machines.said()).toEqual(['a north', 'a north']);
});

test('retry and stop hand a run to the filesystem that has its checkout', async ({ machines }) => {
  const { desk } = machines;
  const a = await machines.worker('a', ['--worker.filesystem', 'nfs']);
  desk.env.REPRISE_DEFAULT_EXECUTION_MODE = 'distributed';
  const failed = await desk.start(`type: chain
working_dir: <root>/checkout
handler_on: {abort: {run: say cleaned}}
steps:
  - {id: work, run: 'say tried; test -e ../go'}
${review}`);
  expect(failed.code).toBe(1);
  await Promise.all([machines.worker('b', ['--worker.filesystem', 'nfs']), machines.worker('c'), a.stop()]);
  desk.write('go', '');
  await desk.succeeds(['retry', '--run-id', 'r', 'flow']);
  await desk.succeeds(['stop', 'flow']);
  await machines.reaches('aborted');
  expect(machines.said()).toEqual(['a tried', 'b tried', 'b cleaned']);
});

test('a local run is not resumed by a machine that lacks its files', async ({ machines }) => {
  const { desk } = machines;
  const other = machines.add('other');
  await desk.start(`type: chain\nsteps:\n  - {id: work, run: 'touch edits; say worked'}\n${review}`);
  expect((await pushBack(other, 'again')).stderr).toContain('no scheduler is up there');
  await other.settles();
  await desk.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(machines.said()).toEqual(['desk worked', 'desk worked']);
});

test('a worker refuses bad flags, and a store that is not shared', async ({ machines: { desk } }) => {
  expect((await desk.fails(['worker', '-l', 'gpu'])).stderr).toContain('--worker.labels must be labels in the form');
  const long = await desk.start('steps: [{run: say}]', ['--worker-label', `os=${'x'.repeat(1024)}`]);
  expect(long.stderr).toContain('over the limit of 1024 bytes');
  expect((await desk.fails(['worker', '-m', '0'])).stderr).toContain('above 0');
  expect((await desk.fails(['worker'], { env: { REPRISE_DATABASE_URL: '' } })).stderr).toContain('needs a PostgreSQL');
});

test('a deleted run is removed from every home, and a run that a database merely lacks from none', async ({
  machines,
}) => {
  const { desk } = machines;
  const [a, b] = await Promise.all(['a', 'b'].map((name) => machines.worker(name, ['-l', `is=${name}`])));
  const leaves = (text) => `{run: 'echo ${text}$((1 + 1)) | tee file $DAG_RUN_ARTIFACTS_DIR/copy'}`;
  const head = 'artifacts: {enabled: true}\nworker_selector:';
  desk.workflow(`${head} {is: a}\nsteps: [${leaves('kept')}]`, 'other');
  await desk.succeeds(['start', 'other']);
  await desk.start(`${head} {is: a}
steps: [${leaves('gone')}, {action: dag.run, with: {dag: kid}}]
---
name: kid
${head} {is: b}
steps: [${leaves('gone')}]`);
  const reader = machines.add('reader');
  await reader.succeeds(['logs', 'flow']);
  const hasCopies = (box) => box.storedWith('gone2').length > 0;
  expect([a.box, b.box, reader].map(hasCopies)).toEqual([true, true, true]);

  await b.stop();
  await desk.succeeds(['cleanup', '--yes', 'flow']);
  // Unlike `eventually`, this looks again when a directory goes from under it.
  await expect.poll(() => hasCopies(a.box)).toBe(false);
  await machines.worker('b', [], b.box);
  await expect.poll(() => hasCopies(b.box)).toBe(false);
  await reader.succeeds(['cleanup', '--yes', 'flow']);
  expect(hasCopies(reader)).toBe(false);

  await a.box.succeeds(['cleanup', '--yes', 'other'], { env: { REPRISE_DATABASE_URL: await postgres.newDatabase() } });
  expect(a.box.storedWith('kept2')).toHaveLength(3);
});

test('a child on a worker waits out a usage limit with no scheduler, and so does its parent', async ({ machines }) => {
  const { desk } = machines;
  const box = machines.add('a');
  const info = `{"status":"rejected","resetsAt":'$(($(date +%s) + 5))'}`;
  const limited = `echo '{"type":"rate_limit_event","session_id":"s","rate_limit_info":${info}}'; ${result({ is_error: true })}`;
  standInClaude(box, init, `if [ $n = 1 ]; then ${limited}; else ${result()}; fi`);
  await Promise.all([machines.worker('a', ['-l', 'is=a'], box), machines.worker('b', ['-l', 'is=b'])]);
  const { code, stderr } = await desk.start(`worker_selector: {is: b}
steps: [{action: dag.run, with: {dag: leaf}, worker_selector: {is: a}}]
---
name: leaf
steps: [{${agent()}}]`);
  expect(code, stderr).toBe(0);
  expect(stderr).toContain('waiting: claude has reached a usage limit');
  expect(box.lines('calls')).toEqual([expect.any(String), expect.stringContaining('--resume')]);
});
