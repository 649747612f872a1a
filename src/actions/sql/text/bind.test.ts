import { expect, test } from 'vitest';
import { emptyScope } from '../../../values/scope.ts';
import { failureOf } from '../../attempt.fixture.ts';
import { Numeral } from '../drivers/connection.ts';
import { bindScript } from './bind.ts';

const ODD = "it's; -- $N :a";
const scope = {
  ...emptyScope,
  variables: new Map(Object.entries({ X: ODD, N: '10', ZIP: '007', IDS: '1,2' })),
  params: new Map([['1', 'first']]),
  consts: new Map([['table', 'app.users']]),
};

async function bound(sql, dialect = 'postgres', params = undefined) {
  const statements = await bindScript(sql, dialect, params, scope);
  return statements.map(({ pieces, values }) => [
    pieces.map((piece) => (typeof piece === 'string' ? piece : `<${piece}>`)).join(''),
    ...values,
  ]);
}

test.each([
  ['postgres', "select ';', E'\\';', \"a;\"\"b\", $$;$$, $t$ $$; $t$ /* ; /* ; */ ; */ -- ;\n+ 1"],
  ['postgres', "select a::int, b[lo:hi], ':x', c ? 'key', '$1 $unknown \\$ $.a' from t$1"],
  ['postgres', 'create function f(int) returns int begin atomic select case when true then $1 end; select 2; end'],
  ['postgres', 'create rule r as on insert to t do (select 1; select 2)'],
  ['sqlite', "select [a;b], `c;d`, 'e\\' /* /* ; */ + 1"],
  ['sqlite', "create temp trigger t after insert on a begin select case when 1 then 'end' end; delete from b; end"],
])('%s keeps one statement whole: %s', async (dialect, sql) => {
  expect(await bound(`-- first\nbegin; ${sql};;\nend; -- last`, dialect)).toEqual([['begin'], [sql], ['end']]);
});

test.each([
  ["select '${X}', '$X', $$${X}$$", ['select <0>, <1>, <2>', ODD, ODD, ODD]],
  ["select 'a''b %${X}%'", ['select <0>', `a'b %${ODD}%`]],
  ['select ${X}, $N, ${ZIP}, $1', ['select <0>, <1>, <2>, <3>', ODD, new Numeral('10'), '007', 'first']],
  ["select interval '${N} days'", ['select CAST(<0> AS INTERVAL)', '10 days']],
  ["select '\\${X}' from ${consts.table} -- ${X}", ["select '${X}' from app.users"]],
  [
    "select trim(both from '${ZIP}') is distinct from '${N}'",
    ['select trim(both from <0>) is distinct from <1>', '007', '10'],
  ],
  ["create table t as select '${N}'", ['create table t as select <0>', '10']],
])('references are bound: %s', async (sql, expected) => {
  expect(await bound(sql)).toEqual([expected]);
});

test('params are bound by name or by position, through a whole script', async () => {
  expect(await bound('select :a, :b::int, :a', 'postgres', { a: null, b: { c: 1 } })).toEqual([
    ['select <0>, <1>::int, <0>', null, '{"c":1}'],
  ]);
  const each = [
    ['select <0>', 1],
    ['select <0>', 2],
  ];
  expect(await bound('select $1; select $2', 'postgres', [1, 2])).toEqual(each);
  expect(await bound('select ?; select ?', 'sqlite', [1, 2])).toEqual(each);
  expect(await bound('select ?; select ?', 'sqlite', [1])).toEqual([each[0], each[0]]);
});

test.each([
  ['select * from ${X}', 'stands for a name'],
  ['select * from log_${N}', 'stands for a name'],
  ['select "${X}"', 'stands for a name'],
  ['select a from t order by a, ${X} desc', 'stands for a name'],
  ["do $$ begin perform '${X}'; end $$", 'DO takes no parameters'],
  ["create table t (a text default '$X')", 'CREATE takes no parameters'],
  ['${X}', 'never run as SQL'],
  ["select E'${X}'", 'has a prefix'],
  ['select 1 where 1 in (${IDS})', 'not as a list'],
  ["select '${MISSING}'", 'unresolved reference ${MISSING}'],
  ['select :constructor', 'not found in params'],
  ['select $1', 'parameter count mismatch', [1, 2]],
  ["select\n'a", 'the quote on line 2'],
  ['copy t from stdin', 'use postgres.import'],
  ['-- nothing', 'no statement'],
])('%s is refused', async (sql, message, params = {}) => {
  expect(await failureOf(bound(sql, 'postgres', params))).toContain(message);
});
