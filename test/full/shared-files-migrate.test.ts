import { readFileSync } from 'node:fs';
import { afterAll, expect } from 'vitest';
import { Postgres } from '../support/postgres.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving, startServer } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

async function target(box) {
  const url = await postgres.newDatabase();
  const shared = { env: { REPRISE_DATABASE_URL: url } };
  return {
    shared,
    other: { env: { ...shared.env, REPRISE_HOME: box.path('other') } },
    query: (text) => postgres.query(text, url),
  };
}

test('a waiting run is migrated whole, is reviewed elsewhere, and goes on only where its checkout is', async ({
  box,
}) => {
  const { shared, other, query } = await target(box);
  Object.assign(box.env, { TOKEN: 'hush-hush-4471', PLAIN: 'of-this-machine' });
  box.repository({ 'a.txt': 'before\n' });
  box.program('agent', 'echo edited >> a.txt; echo worked');
  await box.start(`type: chain
working_dir: <root>/repo
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
env: [{SEEN: $PLAIN}]
harnesses: {agent: {binary: agent}}
artifacts: {enabled: true}
steps:
  - {id: work, action: harness.run, with: {provider: agent, prompt: Go.}}
  - run: cd $DAG_RUN_ARTIFACTS_DIR; echo all is well > report.txt; echo $TOKEN > token
  - {action: dag.run, with: {dag: child}}
  - {id: look, action: human.task, with: {prompt: Well?, artifacts: [report.txt]}}
  - run: cat $DAG_RUN_ARTIFACTS_DIR/token > <root>/after; echo $SEEN >> <root>/after
---
name: child
steps: [{run: echo from the child}]`);
  await box.succeeds(['keys', 'create', 'ci']);
  await box.settles();
  const sqlite = readFileSync(box.path('home/reprise/data/reprise.db'));

  const first = await box.succeeds(['migrate'], shared);
  expect(first.stdout).toMatch(/runs: 1\n.*credentials: 1/s);
  expect(first.stderr).toContain('artifact token stays on the machine');
  // As a migration that was cut short leaves it: the files are there, and the run is not.
  await query('delete from runs; delete from events; delete from pinned_variables');
  expect((await box.succeeds(['migrate'], shared)).stdout).toContain('runs: 1\n');
  expect((await box.succeeds(['migrate'], shared)).stdout).toContain('runs: 0 (1 there already');
  expect(readFileSync(box.path('home/reprise/data/reprise.db')).equals(sqlite)).toBe(true);
  const chunks = (await query('select body from file_chunks')).map(({ body }) => Buffer.from(body, 'base64'));
  expect(chunks.join() + JSON.stringify(await query('select body from pinned_variables'))).not.toMatch(
    /hush-hush|of-this-machine/,
  );

  expect((await box.succeeds(['logs', '--run-id', 'r', 'flow'], other)).stdout).toMatch(/worked.*from the child/s);
  expect((await box.succeeds(['review', 'flow'], other)).stdout).toMatch(/ before\n\+edited.*all is well/s);
  await box.succeeds(box.decision('complete', 'look'), other);
  await box.settles();
  expect(box.exists('after')).toBe(false);
  box.spawn(['scheduler'], { env: { ...shared.env, PLAIN: 'changed' } });
  await eventually('the last step', () => box.lines('after').length === 2);
  expect(box.lines('after')).toEqual(['hush-hush-4471', 'of-this-machine']);
});

test('it refuses a home in use, overwrites nothing, and says which key to copy', async ({ box }) => {
  const { shared, other } = await target(box);
  expect((await box.fails(['migrate'])).stderr).toContain('REPRISE_DATABASE_URL');
  expect((await box.fails(['migrate'], shared)).stderr).toContain('no SQLite store');
  const started = box.start("steps: [{run: 'until test -e <root>/go; do sleep 0.05; done'}]");
  await box.reaches('running');
  expect((await box.fails(['migrate'], shared)).stderr).toContain('run flow:r is running');
  box.write('go', '');
  await started;

  const { server, api } = await serving(box);
  await api.post('/notification-channels', {
    name: 'Team',
    type: 'webhook',
    webhook: { url: 'http://127.0.0.1:1/team', allowInsecureHttp: true, allowPrivateNetwork: true },
  });
  expect((await box.fails(['migrate'], shared)).stderr).toContain('a scheduler or a server is up');
  server.child.kill();
  await server.ended;

  await box.succeeds(['start', '--run-id', 'r', box.write('flow.yaml', 'steps: [{run: echo theirs}]')], other);
  const { stdout, stderr } = await box.fails(['migrate'], shared);
  expect(stderr).toContain('flow:r: the database has another run');
  expect((await box.succeeds(['logs', '--run-id', 'r', 'flow'], shared)).stdout).toContain('theirs');
  const key = readFileSync(/the text of (\S+)/.exec(stdout)[1], 'utf8');
  const problemsWith = async (env) => {
    const { stdout: token } = await box.succeeds(
      ['keys', 'create', `key${Object.keys(env).length}`, '--role', 'admin'],
      other,
    );
    const there = await startServer(box, { env: { ...other.env, ...env } });
    return JSON.stringify(await there.as(token.trim()).get('/notification-channels'));
  };
  expect(await problemsWith({})).toContain('cannot be decrypted');
  expect(await problemsWith({ REPRISE_ENCRYPTION_KEY: key })).not.toContain('cannot be decrypted');
});

test('insights are migrated, also those of a run that has been deleted', async ({ box }) => {
  const { shared } = await target(box);
  box.program('claude', 'echo worked');
  await box.start('steps: [{action: harness.run, with: {provider: claude, prompt: Go.}}]');
  await box.succeeds(['cleanup', '--yes', 'flow']);
  await box.succeeds(['migrate'], shared);
  expect((await box.succeeds(['insights'], shared)).stdout).toMatch(/^1 run since .*: 1 unreviewed/);
});
