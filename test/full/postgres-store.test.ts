import { afterAll, describe, expect } from 'vitest';
import { openPostgresStore } from '../../src/store/postgres/open.ts';
import { storeContract } from '../../src/store/store-contract.fixture.ts';
import { freePort, PASSWORD, Postgres } from '../support/postgres.ts';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { installSay } from '../support/scenarios.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

describe('the contract', () => {
  storeContract(async () => {
    const url = await postgres.newDatabase();
    return () => openPostgresStore(url, 'home');
  });
});

test('a lease that has ended cannot be renewed, and its process is dead', async () => {
  const store = await openPostgresStore(await postgres.newDatabase(), 'here');
  const { leases, living } = store.processes;
  await leases.take({ id: 'long', home: 'there', details: {} }, 600_000);
  await leases.take({ id: 'over', home: 'there', details: {} }, 0);
  expect([await leases.renew('long', 600_000), await leases.renew('over', 600_000)]).toEqual([true, false]);
  expect(await living(['long', 'over', 'unknown'])).toEqual(['long']);
  await store.close();
});

test('a wrong URL, a database that is away and a newer one each give a message with no password', async ({ box }) => {
  const newer = await postgres.newDatabase();
  await postgres.query('create table store_version (version integer); insert into store_version values (999)', newer);
  for (const [url, message] of [
    [`mysql://reprise:${PASSWORD}@127.0.0.1/x`, 'must look like postgres://'],
    [`postgres://reprise:1/${PASSWORD}@127.0.0.1/x`, 'percent-encoded'],
    [postgres.url('postgres', await freePort()), 'ECONNREFUSED'],
    [postgres.url('nope'), 'database "nope" does not exist'],
    [postgres.url().replace(PASSWORD, `${PASSWORD}x`), 'password authentication failed'],
    [postgres.url().replace(`:${PASSWORD}`, ''), 'the URL has none'],
    [`${postgres.url()}?sslmode=require`, 'does not support SSL'],
    [newer, 'newer version of Reprise'],
  ]) {
    const { stderr } = await box.fails(['history'], { env: { REPRISE_DATABASE_URL: url } });
    expect(stderr).toContain(message);
    expect(stderr).toMatch(/^Error: .*\n$/);
    expect(stderr).not.toContain(PASSWORD);
  }
});

const held = 'echo $$ > <root>/pid; say began; until test -e <root>/go; do sleep 0.05; done';

test('a run goes round an outer loop, and through a crash of the database', async ({ box }) => {
  box.env.REPRISE_DATABASE_URL = await postgres.newDatabase();
  installSay(box);
  const first = box.start(`type: chain
steps:
  - {id: work, run: '${held}'}
  - {id: look, action: human.task, with: {prompt: Well?, push_back: {rewind_to: work}}}
  - run: say done`);
  await eventually('the step', () => box.read('said'));
  await postgres.stop('SIGQUIT');
  box.write('go', '');
  await postgres.start();
  expect((await first).code).toBe(0);
  await box.succeeds(box.decision('push-back', 'look'));
  await box.reaches('waiting');
  await box.succeeds(box.decision('complete', 'look'));
  await box.reaches('succeeded');
  expect(box.lines('said')).toEqual(['began', 'began', 'done']);
  expect(box.exists('home/reprise/data/reprise.db')).toBe(false);
});

test("a frozen engine's step is gone before its run counts as interrupted", async ({ box }) => {
  box.env.REPRISE_DATABASE_URL = await postgres.newDatabase();
  installSay(box);
  box.workflow(`steps: [{run: '${held}'}]`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the step', () => box.read('said'));
  engine.child.kill('SIGSTOP');
  await eventually('the lease to end', async () => (await box.status()).status === 'interrupted', 60);
  expect(isRunning(box.lines('pid')[0])).toBe(false);
  expect((await box.fails(['retry', '--run-id', 'r', 'flow'])).stderr).toContain('interrupted');
  const settled = await box.status();
  engine.child.kill('SIGCONT');
  await engine.ended;
  expect(await box.status()).toEqual(settled);
});
