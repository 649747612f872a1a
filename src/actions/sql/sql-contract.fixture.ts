import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emptyScope } from '../../values/scope.ts';
import { failureOf, temporaryDirectory, testAttempt } from '../attempt.fixture.ts';
import { action } from '../running.fixture.ts';

export const ODD = `x'); drop table t; -- "é" \\ $1 :a ?`;
export const counting = (limit) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${limit})`;

export function database(dialect, dsn) {
  const cwd = temporaryDirectory();
  const scope = { ...emptyScope, variables: new Map(Object.entries({ ODD, TEN: '10', WILD: 'a_%', DIR: 'a\\' })) };
  async function run(operation, inputs, overrides = {}) {
    const attempt = testAttempt({ cwd, scope, writtenInputs: inputs, notice() {}, ...overrides });
    await action(`${dialect}.${operation}`).run({ dsn, ...inputs }, attempt);
    return attempt;
  }
  return {
    cwd,
    dialect,
    query: async (query, more = {}, overrides = {}) => (await run('query', { query, ...more }, overrides)).out(),
    rows: async (query) => JSON.parse((await run('query', { query, output_format: 'json' })).out()),
    async load(file, content, options = {}, more = {}) {
      writeFileSync(join(cwd, file), content);
      return JSON.parse((await run('import', { import: { input_file: file, table: 't', ...options }, ...more })).err());
    },
  };
}

/** What both databases must do. `open` gives a new, empty one. */
export function sqlContract(open) {
  test('values are bound, and come back exact', async () => {
    const db = await open();
    const out = await db.query(
      `create table t (id bigint, name text); insert into t values (9007199254740993, '\${ODD}'), (:id, :name);
       select id, name, 7 as id from t where 9 < \${TEN} order by 1`,
      { params: { id: 1, name: null } },
    );
    expect(out).toBe(`{"id":1,"id_2":7,"name":null}\n{"id":9007199254740993,"id_2":7,"name":${JSON.stringify(ODD)}}\n`);
  });

  test('a value inside a LIKE pattern is text, and one alone is the pattern', async () => {
    const db = await open();
    await db.query(String.raw`create table t (a text); insert into t values ('a_%!'), ('abc'), ('a\b')`);
    const like = async (pattern) => (await db.rows(`select a from t where a like ${pattern}`)).map(({ a }) => a);
    expect(await like("'${WILD}%'")).toEqual(['a_%!']);
    expect(await like("'${DIR}_'")).toEqual(['a\\b']);
    expect(await like("'${WILD}'")).toHaveLength(3);
  });

  test('CSV is text to a spreadsheet, and keeps its numbers', async () => {
    const sql = `select '=1+1' as "@a", -1.5 as b, '-2+3' as c, null as d, 'null' as e, 'x,"y"' as f`;
    expect(await (await open()).query(sql, { output_format: 'csv', headers: true })).toBe(
      `'@a,b,c,d,e,f\n'=1+1,-1.5,'-2+3,null,"null","x,""y"""\n`,
    );
  });

  test.for(['name', 'id, name'])('CSV of (%s) comes back with its NULL and its text', async (columns) => {
    const db = await open();
    await db.query(String.raw`create table s (id int, name text); create table t (id int, name text);
      insert into s values (1, null), (2, ''), (3, 'null'), (4, 'NULL'), (5, '\N'), (null, ' ')`);
    await db.load('a.csv', await db.query(`select ${columns} from s`, { output_format: 'csv', headers: true }));
    expect(await db.rows(`select ${columns} from t`)).toEqual(await db.rows(`select ${columns} from s`));
  });

  test('rows come in batches, and max_rows ends an endless result', async () => {
    const db = await open();
    expect(await db.rows(`${counting(1000)} select i from n`)).toEqual(
      Array.from({ length: 1000 }, (_, index) => ({ i: index + 1 })),
    );
    const out = await db.query(`${counting(1e15)} select i from n; select 1 where 1 = 0`, {
      max_rows: 1,
      output_format: 'json',
    });
    expect(out).toBe('[\n  {\n    "i": 1\n  }\n]\n[]\n');
  });

  test('a failure, even of the commit, keeps neither rows nor a part of output_file', async () => {
    const db = await open();
    const options = { output_file: 'out/rows', transaction: true };
    await db.query(
      'create table t (id int primary key, up int references t deferrable initially deferred); select 1 as a',
      options,
    );
    const orphan = 'insert into t values (1, 2) returning id';
    expect(await failureOf(db.query(`${orphan}; select nope`, options))).toMatch(/statement 2 failed: .*nope/);
    expect(await failureOf(db.query(orphan, options))).toMatch(/failed to commit: .*foreign key/i);
    expect(await failureOf(db.query(orphan))).toMatch(/foreign key/i);
    expect(await failureOf(db.query('begin; insert into t values (1, 1)'))).toContain('did not commit');
    expect(await db.rows('select * from t')).toEqual([]);
    expect(readdirSync(join(db.cwd, 'out'))).toEqual(['rows']);
    expect(readFileSync(join(db.cwd, 'out/rows'), 'utf8')).toBe('{"a":1}\n');
  });

  test('a timeout ends the statement, and frees its locks', async () => {
    const db = await open();
    await db.query('create table t (id bigint primary key)');
    const endless = `insert into t values (1); ${counting(1e15)} select count(*) from n`;
    expect(await failureOf(db.query(endless, { timeout: 1, transaction: true }))).toContain('timed out after 1 s');
    expect(await db.rows('insert into t values (1) returning id')).toEqual([{ id: 1 }]);
  });

  test('an import is all or nothing, and settles conflicts as asked', async () => {
    const db = await open();
    await db.query(`create table t (id int primary key, "full name" text not null, note text default 'kept')`);
    const twice = 'id,Full Name\n1,a\n2,b\n1,c\n';
    expect(await failureOf(db.load('a.csv', twice, { batch_size: 1 }))).toContain('insert batch (lines 4 to 4)');
    expect(await db.load('a.csv', twice, { dry_run: true })).toMatchObject({ rows_read: 3, rows_imported: 0 });
    expect(await db.load('a.csv', twice, { on_conflict: 'ignore' })).toMatchObject({
      rows_imported: 2,
      rows_skipped: 1,
    });
    expect(await failureOf(db.load('a.csv', 'id,full name\n3,\n', { on_conflict: 'ignore' }))).toMatch(/not.null/i);
    await db.load('a.csv', twice, { on_conflict: 'replace' });
    expect(await db.query('select * from t order by id', { output_format: 'csv' })).toBe('1,c,kept\n2,b,kept\n');
  });

  test('booleans and bytes are imported as such', async () => {
    const db = await open();
    await db.query(`create table t (ok boolean, data ${db.dialect === 'sqlite' ? 'blob' : 'bytea'})`);
    await db.load('a.csv', 'ok,data\nTRUE,\\x00ff\nno,\n');
    expect(await db.rows('select data, length(data) as size from t where ok')).toEqual([{ data: '\\x00ff', size: 2 }]);
    expect(await failureOf(db.load('a.csv', 'ok\nWAHR\n'))).toContain('neither true nor false');
  });

  test('JSON lines keep their digits, their later keys and their text', async () => {
    const db = await open();
    await db.query('create table t (id bigint, name text, data json)');
    const lines = '{"id":0}\n{"id":9007199254740993}\r\n\n{"name":"null","id":2,"data":[1]}\nnot JSON';
    await db.load('a.jsonl', lines, { skip_rows: 1, max_rows: 2 });
    expect(await db.query('select * from t order by id', { output_format: 'csv', null_string: '-' })).toBe(
      '2,"null",[1]\n9007199254740993,-,-\n',
    );
    expect(await failureOf(db.load('a.jsonl', lines))).toContain('failed to read row on line 5');
  });
}
