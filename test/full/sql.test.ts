import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { afterAll, expect } from 'vitest';
import { failureOf } from '../../src/actions/attempt.fixture.ts';
import { plant } from '../../src/actions/running.fixture.ts';
import { database, ODD, sqlContract } from '../../src/actions/sql/sql-contract.fixture.ts';
import { PASSWORD, Postgres } from '../support/postgres.ts';
import { eventually, test } from '../support/sandbox.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

const open = async () => database('postgres', await postgres.newDatabase());
const sleepers = async () => (await postgres.query("select from pg_stat_activity where wait_event = 'PgSleep'")).length;

sqlContract(open);

test('numerics and times are exact, and a parameter gets a type where a literal would', async () => {
  const out = await (await open()).query(
    `set timezone = 'Asia/Kolkata';
     select 0.10000000000000000001 as a, timestamptz '2026-01-02 03:04:05.123456Z' as b, date '2026-01-02' as c,
       concat('\${ODD}', :end) as d, interval '\${TEN} days' as e, 2 = any(:ids) as f, 'NaN'::float8 as g`,
    { transaction: true, isolation_level: 'repeatable_read', params: { end: '!', ids: [1, 2] } },
  );
  expect(JSON.parse(out)).toEqual({
    a: '0.10000000000000000001',
    b: '2026-01-02T08:34:05.123456+05:30',
    c: '2026-01-02',
    d: `${ODD}!`,
    e: '10 days',
    f: true,
    g: 'NaN',
  });
});

test('a stop cancels the statement, and ends its advisory lock', async () => {
  const db = await open();
  const controller = new AbortController();
  const sql = 'set client_connection_check_interval = 0; select pg_sleep(600)';
  const holding = failureOf(db.query(sql, { advisory_lock: 'a' }, { signal: controller.signal }));
  await eventually('the statement to start', async () => (await sleepers()) === 1);
  expect(await failureOf(db.query('select 1', { advisory_lock: 'a', timeout: 1 }))).toContain('timed out');
  controller.abort();
  expect(await holding).toContain('stopped');
  expect(await db.query('select 1 as a', { advisory_lock: 'a' })).toBe('{"a":1}\n');
  expect(await sleepers()).toBe(0);
});

test('a lost connection fails the step', async () => {
  const failure = await failureOf((await open()).query('select pg_terminate_backend(pg_backend_pid()), pg_sleep(9)'));
  expect(failure).toContain('terminating connection');
});

test('a server that is still starting is waited for', async () => {
  let connections = 0;
  const proxy = createServer((socket) => {
    socket.on('error', () => {});
    if (connections++ === 0) socket.destroy();
    else socket.pipe(connect(postgres.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const db = database('postgres', postgres.url('postgres', proxy.address().port));
  expect(await db.rows('select 1 as a').finally(() => proxy.close())).toEqual([{ a: 1 }]);
});

test('sslmode decides whether TLS is needed, and whether the certificate is checked', async () => {
  const db = await open();
  const sql = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';
  const query = (options) => db.query(sql, { dsn: `${postgres.url()}?${options}`, output_format: 'csv' });
  expect(await failureOf(query('sslmode=require'))).toContain('does not support SSL');

  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=db
    -addext subjectAltName=IP:127.0.0.1 -keyout data/server.key -out data/server.crt`;
  execFileSync('openssl', request.split(/\s+/), { ...postgres.options, env: process.env });
  await postgres.query('alter system set ssl = on');
  await postgres.query('select pg_reload_conf()');
  await eventually('TLS to be on', async () => (await query('')) === 'true\n');
  plant(db.cwd, { 'ca.pem': readFileSync(`${postgres.dir}/data/server.crt`, 'utf8') });
  expect(await query('sslmode=disable')).toBe('false\n');
  expect(await query('sslmode=verify-full&sslrootcert=ca.pem')).toBe('true\n');
  expect(await failureOf(query('sslmode=verify-full'))).toMatch(/self.signed/);
});

test('the command moves rows between both databases, in new and old spellings, and shows no password', async ({
  box,
}) => {
  const dsn = `host=127.0.0.1 port=${postgres.port} user=reprise dbname=postgres password=${PASSWORD}`;
  const { stdout, stderr } = await box.start(`
type: chain
working_dir: <root>
params: [{name: odd, default: ${JSON.stringify(ODD)}}]
steps:
  - action: sqlite.query
    with: {dsn: ":memory:", query: "select '\${params.odd}' as name", output_file: rows.jsonl}
  - {type: postgres, config: {dsn: "${dsn}"}, command: 'create schema app; create table app."My t" (name text)'}
  - {type: postgres, config: {dsn: "${dsn}", import: {input_file: rows.jsonl, table: app.My t}}}
  - action: postgres.query
    with: {dsn: "${dsn} search_path=app", query: 'table "My t"', output_file: back.jsonl}
  - action: postgres.query
    with: {dsn: "${dsn}-wrong", query: select 1}
`);
  expect(JSON.parse(box.read('back.jsonl'))).toEqual({ name: ODD });
  const shown = stdout + stderr + JSON.stringify(await box.status());
  expect(shown).toContain('password authentication failed');
  expect(shown).not.toContain(PASSWORD);
});
