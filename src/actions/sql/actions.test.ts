import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, loadAction, temporaryDirectory } from '../attempt.fixture.ts';
import { action, plant, treeOf } from '../running.fixture.ts';
import { counting, database, ODD, sqlContract } from './sql-contract.fixture.ts';

sqlContract(() => database('sqlite', 'app.db'));

test.each([
  ['sqlite.query', { query: 'select * from ${params.table}' }, 'with.query: ${params.table} cannot be bound'],
  ['sqlite.query', { query: 'select 1', advisory_lock: 'a' }, 'use file_lock'],
  ['postgres.query', { query: 'select 1', isolation_level: 'serializable' }, 'needs transaction: true'],
  ['postgres.import', { import: { input_file: 'a' } }, 'with.import needs table'],
  ['postgres.import', { import: { input_file: 'a', table: 't', format: 'xls' } }, 'with.import format must be'],
])('%s refuses %j at load', (name, inputs, message) => {
  expect(loadAction(action(name), { dsn: 'a', ...inputs }).errors).toEqual([expect.stringContaining(message)]);
});

test("a file's references are bound, and a file: URI can be read-only", async () => {
  const db = database('sqlite', 'a b.db');
  plant(db.cwd, { 'q.sql': "\ufeffcreate table t as select '${ODD}' as a, x'00ff' as b;\r\nselect * from t" });
  expect(await db.rows('file://q.sql')).toEqual([{ a: ODD, b: '\\x00ff' }]);
  expect(await failureOf(db.query('delete from t', { dsn: 'file:a%20b.db?mode=ro' }))).toContain('readonly');
});

test("a server's DSN is neither taken for a path nor quoted", async () => {
  for (const dsn of ['postgres://me:hunter2@db/app', 'host=db password=hunter2']) {
    expect(await failureOf(database('sqlite', dsn).query('select 1'))).toMatch(/^with\.dsn(?!.*hunter2)/);
  }
});

test('file_lock holds until its step is stopped', async () => {
  const db = database('sqlite', 'app.db');
  const controller = new AbortController();
  let holding = Promise.resolve('');
  await new Promise((stdout) => {
    const sql = `select 1; ${counting(1e15)} select count(*) from n`;
    holding = failureOf(db.query(sql, { file_lock: true }, { stdout, signal: controller.signal }));
  });
  expect(await failureOf(db.query('select 1', { file_lock: true, timeout: 1 }))).toContain('timed out');
  controller.abort();
  expect(await holding).toContain('stopped');
  expect(await db.query('select 1 as a', { file_lock: true })).toBe('{"a":1}\n');
});

test('no file of a step is reached through a link that an agent left', async () => {
  const db = database('sqlite', 'app.db');
  const outside = temporaryDirectory();
  plant(db.cwd, { out: `-> ${outside}`, 'new.db': `-> ${outside}/new.db`, 'app.db.lock': `-> ${outside}/lock` });
  // The workspace itself is named through a link, as it is under macOS's /tmp.
  const cwd = join(temporaryDirectory(), 'workspace');
  symlinkSync(db.cwd, cwd);
  const query = (sql, more = {}) => db.query(sql, more, { cwd, untrustedDirs: [cwd] });
  for (const [sql, more] of [
    ['select 1', { dsn: 'new.db' }],
    ['select 1', { file_lock: true }],
    ['select 1', { output_file: 'out/rows' }],
    ['file://out/q.sql'],
    ["attach database 'new.db' as other; create table other.t (a)"],
    ["vacuum main into 'out/' || :day", { params: { day: 'monday' } }],
  ]) {
    expect(await failureOf(query(sql, more))).toContain('through a link');
  }
  expect(treeOf(outside)).toEqual({});
  const copy = "create table t as select 1 as a; vacuum; vacuum into '${TEN}.db'; attach'10.db'as b; select * from b.t";
  expect(await query(`attach ':memory:' as m; ${copy}`)).toBe('{"a":1}\n');
});
