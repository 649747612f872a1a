import { expect, test } from 'vitest';
import { lockKey } from './postgres.ts';
import { parseDsn as parse } from './postgres-dsn.ts';

const parseDsn = (dsn, variables = {}) =>
  parse(dsn, { variable: (name) => variables[name], resolvePath: (path) => `/step/${path}` });

test('a URL and key=value pairs name the same target', () => {
  const target = parseDsn("postgresql://me:p@s%20s'#@[::1]:5/db?sslmode=require&search_path=app");
  expect(parseDsn("host=::1 port = 5 user=me password='p@s s\\'#' dbname=db sslmode=require search_path=app")).toEqual(
    target,
  );
  expect(target.urls.map((url) => new URL(url).searchParams.get('password'))).toEqual(["p@s s'#"]);
  expect([...target.settings]).toEqual([['search_path', 'app']]);
});

test.each(['postgres://me:12/hunter2@h/db', 'postgres://me:hunter2%@h', 'password=a hunter2', 'mysql://me:hunter2@h'])(
  'the error for %s does not quote it',
  (dsn) => expect(() => parseDsn(dsn)).toThrow(/^with\.dsn(?!.*hunter2)/),
);

test.each([
  ['host=h', { PGSSLMODE: 'verify-full', PGUSER: 'me' }, { host: 'h', user: 'me', sslmode: 'verify-full' }],
  ['sslmode=require sslrootcert=ca.pem', { PGSSLMODE: 'disable' }, { sslmode: 'require', sslrootcert: '/step/ca.pem' }],
  ['sslrootcert=system', {}, { sslmode: 'verify-full' }],
  ['postgres://?ssl=true&channel_binding=prefer', {}, { sslmode: 'require' }],
])('%s with %j never falls back to plain text', (dsn, variables, keys) => {
  const { urls, settings } = parseDsn(dsn, variables);
  expect(urls.map((url) => Object.fromEntries(new URL(url).searchParams))).toEqual([
    { ...keys, uselibpqcompat: 'true' },
  ]);
  expect(settings.size).toBe(0);
});

test("a lock's key is FNV-1a", () => {
  expect(lockKey('foobar')).toBe(BigInt.asIntN(64, 0x85944171f73967e8n));
});
