import { cpSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { Postgres } from '../support/postgres.ts';
import { command, eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

/** Gives the sandbox a database. `other` runs a command in a second home, which has no workflows. */
async function twoHomes(box) {
  const url = await postgres.newDatabase();
  box.env.REPRISE_DATABASE_URL = url;
  return { other: { env: { REPRISE_HOME: box.path('other') } }, query: (text) => postgres.query(text, url) };
}

const logs = ['logs', '--run-id', 'r', 'flow'];
const RUN = '/dag-runs/flow/r';

test('another machine follows a log while it is written, and this one loses nothing by reading it', async ({ box }) => {
  const { other, query } = await twoHomes(box);
  const started = box.start(`log_dir: <root>/own-logs
steps: [{id: talk, run: 'echo first; until test -e <root>/go; do sleep 0.05; done; seq 200000; echo last'}]`);
  await box.reaches('running');
  const follower = box.spawn([...logs, '--follow'], other);
  await eventually('the first line', () => follower.output.stdout.includes('first'));
  await box.succeeds(['status', '--run-id', 'r', 'flow']);
  box.write('go', '');
  await started;
  const { stdout } = await follower.ended;
  expect(stdout.split('\n').length).toBeGreaterThan(200_000);
  expect(stdout === (await box.succeeds(logs)).stdout).toBe(true);

  box.remove('own-logs');
  expect((await box.succeeds(['status', '--run-id', 'r', 'flow'], other)).stdout).toContain('last');
  expect(box.exists('own-logs')).toBe(false);
  await box.succeeds(['cleanup', '--yes', 'flow'], other);
  expect(await query('select run_key from files union select run_key from file_chunks')).toEqual([]);
});

test('the commands that only look at runs work on a database that refuses writes', async ({ box }) => {
  const { other, query } = await twoHomes(box);
  await box.start(`type: chain
steps:
  - {id: quiet, run: 'true'}
  - {id: loud, run: echo said; echo warned >&2}
  - {id: ask, action: human.task, with: {prompt: Go on?}}`);
  await box.settles();
  const [{ name }] = await query('select current_database() as name');
  await query(`alter database "${name}" set default_transaction_read_only = on`);

  const shown = async (...args) => (await box.succeeds(args, other)).stdout;
  expect(await shown('status', 'flow')).toMatch(/stdout: .*\n.*said\n.*stderr: .*\n.*warned\n/s);
  const [quiet] = JSON.parse(await shown('status', '--json', 'flow')).steps;
  expect(statSync(quiet.stdout).size).toBe(0);
  expect(await shown(...logs)).toContain('said');
  expect(await shown('history')).toMatch(/flow .*Waiting/);
  expect(await shown('inbox')).toContain('Go on?');
  expect((await box.fails(box.decision('complete', 'ask'), other)).stderr).toContain('read-only');
});

test('a second look at a long run uses all of the compiled code that the first left', async ({ box }) => {
  await twoHomes(box);
  const steps = Array.from({ length: 400 }, (_, index) => `  - {id: s${index}, run: 'true'}\n`);
  await box.start(`type: chain\nsteps:\n${steps.join('')}`);
  // A copy of the build beside it, so that it finds the same dependencies and no other test shares its cache.
  const built = dirname(command());
  const copy = mkdtempSync(`${built}-`);
  onTestFinished(() => rmSync(copy, { recursive: true }));
  cpSync(built, copy, { recursive: true, filter: (path) => !path.startsWith(join(built, 'cache-')) });

  const entriesAfterStatus = async () => {
    await box.succeeds(['status', 'flow'], { program: [process.execPath, join(copy, 'reprise.cjs')] });
    const [cache] = readdirSync(copy).filter((name) => name.startsWith('cache-'));
    return readdirSync(join(copy, cache)).map((name) => [name, statSync(join(copy, cache, name)).ino]);
  };
  const first = await entriesAfterStatus();
  expect(await entriesAfterStatus()).toEqual(first);
});

test('a machine that retries a run gets its artifacts and definition, and the first one then follows it', async ({
  box,
}) => {
  const { other } = await twoHomes(box);
  box.write('home/base.yaml', 'env: [{FROM_BASE: based}]');
  box.write('home/dags/params.json', '{"type": "object", "properties": {"n": {"type": "integer", "default": 7}}}');
  box.workflow('steps: [{run: echo child $FROM_BASE}]', 'child');
  const failed = await box.start(`type: chain
params: {schema: params.json}
artifacts: {enabled: true}
steps:
  - id: make
    run: |
      cd $DAG_RUN_ARTIFACTS_DIR; mkdir empty old; echo 'echo tool ran' > tool; chmod 750 tool
      echo one > note; echo x > old/gone; head -c 1500000 /dev/urandom > big; cksum < big > sum
  - id: use
    run: |
      echo trying $n; test -e <root>/go
      cd $DAG_RUN_ARTIFACTS_DIR; ./tool; test -d empty; cksum < big | cmp - sum
      rm -r old; echo file > old; touch -r note time; echo two > note; touch -r time note; rm time
  - {action: dag.run, with: {dag: child}}`);
  expect(failed.stderr).toContain('use');
  const { artifactsDir } = await box.status();
  box.remove('home/dags');
  box.remove('home/base.yaml');
  box.write('go', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow'], other);
  expect((await box.succeeds(logs)).stdout).toMatch(/trying 7.*trying 7.*tool ran.*child based/s);

  const { api } = await serving(box);
  expect(await api.get(`${RUN}/artifacts/download?path=note`)).toBe('two\n');
  expect(await api.get(`${RUN}/artifacts/download?path=old`)).toBe('file\n');
  expect(readdirSync(artifactsDir).sort()).toEqual(['big', 'empty', 'note', 'old', 'sum', 'tool']);
  expect(statSync(`${artifactsDir}/tool`).mode & 0o777).toBe(0o750);
  expect((await api.get(`${RUN}/log`)).content).toMatch(/failed.*succeeded/s);

  // The machine that wrote them last has cleared them away, which is no step's deletion.
  box.remove(join('other', relative(box.home, artifactsDir)));
  await box.succeeds(['retry', '--run-id', 'r', '--step', 'use', 'flow'], other);
});

const SECRET = 'hush-hush-4471';

test('a run with an artifact that stays behind goes on only where that is', async ({ box }) => {
  const { other } = await twoHomes(box);
  box.env.TOKEN = SECRET;
  await box.start(`type: chain
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
artifacts: {enabled: true}
steps:
  - run: echo $TOKEN > $DAG_RUN_ARTIFACTS_DIR/token
  - {id: look, action: human.task, with: {prompt: Well?}}
  - run: cp $DAG_RUN_ARTIFACTS_DIR/token <root>/after`);
  await box.succeeds(box.decision('complete', 'look'), other);
  await box.settles();
  expect((await box.status()).status).toBe('queued');
  box.spawn(['scheduler']);
  await box.reaches('succeeded');
  expect(box.lines('after')).toEqual([SECRET]);
});

test('a review is read where there is no checkout, and says what holds a secret or is too large', async ({ box }) => {
  const { other, query } = await twoHomes(box);
  box.env.TOKEN = SECRET;
  box.repository({ 'src/a.txt': 'before\n', 'same/b.txt': 'same\n' });
  box.program('agent', `echo "edit $(wc -l < src/a.txt)" >> src/a.txt; echo ${SECRET} > leak.txt`);
  const { stderr } = await box.start(`type: chain
working_dir: <root>/repo
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
harnesses: {agent: {binary: agent}}
artifacts: {enabled: true}
steps:
  - {id: work, action: harness.run, with: {provider: agent, prompt: Go.}}
  - run: |
      echo $TOKEN >> $DAG_RUN_STEP_STDOUT_FILE; cd $DAG_RUN_ARTIFACTS_DIR; echo all is well > report.txt
      (head -c 524280 /dev/zero; echo $TOKEN) > token.bin; dd if=/dev/null of=huge.bin bs=1048576 seek=257
  - {id: look, action: human.task, with: {prompt: Well?, artifacts: [report.txt, token.bin], push_back: {rewind_to: work}}}`);
  expect(stderr).toContain(
    "artifact huge.bin stays on the machine that wrote it: it is over the shared store's limit of 256 MiB",
  );
  await box.succeeds(box.decision('push-back', 'look'));
  await box.reaches('waiting');
  await box.settles();
  box.remove('repo');
  box.remove('home');

  const { stdout } = await box.succeeds(['review', 'flow'], other);
  expect(stdout).toMatch(/Changed since round 1.*\+edit 2.*The whole change.* before\n\+edit 1.*all is well/s);
  expect(stdout).toMatch(/A secret is in these files of the checkout[^:]*: leak\.txt\./);
  expect(stdout).toMatch(/A secret is in these listed files.*: token\.bin\./);
  const { api } = await serving(box, undefined, other);
  const change = await api.get(`${RUN}/reviews/change?step=look&from=0&to=2`);
  expect(change.problems).toEqual([]);
  expect(change.files.find(({ path }) => path === 'src/a.txt').added).toBe(2);
  expect((await api.get(RUN)).dagRunDetails.artifactsAvailable).toBe(true);
  expect(await api.get(`${RUN}/artifacts/download?path=huge.bin.not-shared.txt`)).toContain('256 MiB');

  const stored = await query('select body from file_chunks order by version, at');
  expect(Buffer.concat(stored.map(({ body }) => Buffer.from(body, 'base64'))).includes(SECRET.slice(0, 6))).toBe(false);
  expect(JSON.stringify(change) + stdout).not.toContain(SECRET);
});
