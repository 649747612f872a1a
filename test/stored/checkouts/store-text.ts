// A sandbox's home and checkout as text. One line is an SQL statement, a file or an empty directory, with a path from the
// home. `<root>` and `<trees>` stand for a directory and the name of the checkout's evidence.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { identify } from '../../../src/process/identity.ts';
import { loadSqlite } from '../../../src/store/sqlite-binding.ts';

const Sqlite = await loadSqlite();

const treesName = (box) => createHash('sha256').update(box.path('repo')).digest('hex').slice(0, 16);

export function dumpSqlite(box) {
  const sqlite = new Sqlite(join(box.home, 'reprise/data/reprise.db'));
  const lines = [];
  for (const { type, name, sql } of sqlite.prepare('select * from sqlite_schema where sql is not null').all()) {
    lines.push({ sql });
    for (const values of type === 'table' ? sqlite.prepare(`select * from ${name}`).raw().all() : [])
      lines.push({ sql: `insert into ${name} values (${values.map(() => '?')})`, values });
  }
  sqlite.close();
  return lines;
}

export function pack(box) {
  const lines = dumpSqlite(box);
  const below = (dir) => readdirSync(join(box.home, dir), { recursive: true }).map((name) => join(dir, name));
  for (const file of ['', '../repo'].flatMap(below).sort()) {
    if (/^(dags|reprise\/data\/(reprise\.db|bin\/))|\.sample$/.test(file)) continue;
    if (statSync(join(box.home, file)).isFile()) {
      const bytes = readFileSync(join(box.home, file));
      lines.push(isUtf8(bytes) ? { file, text: String(bytes) } : { file, base64: bytes.toString('base64') });
    } else if (below(file).length === 0) lines.push({ directory: file });
  }
  return lines
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('')
    .replaceAll(box.root, '<root>')
    .replaceAll(treesName(box), '<trees>')
    .replaceAll(identify(process.pid).split('_')[2], 'boot')
    .replace(new RegExp(`(?<=(name|actor)\\\\":\\\\"|by )${userInfo().username}\\b`, 'g'), 'user')
    .replaceAll(`os:${process.getuid()}`, 'os:1000');
}

export function unpack(box, path) {
  const lines = readFileSync(path, 'utf8')
    .replaceAll('<root>', box.root)
    .replaceAll('<trees>', treesName(box))
    .trim()
    .split('\n');
  const sqlite = new Sqlite(box.write('home/reprise/data/reprise.db', ''));
  sqlite.exec('pragma journal_mode = wal; pragma foreign_keys = off; pragma synchronous = off');
  for (const { sql, values = [], directory, file, text, base64 } of lines.map((line) => JSON.parse(line))) {
    if (sql) sqlite.prepare(sql).run(values);
    else if (directory) mkdirSync(join(box.home, directory), { recursive: true });
    else box.write(join('home', file), text ?? Buffer.from(base64, 'base64'));
  }
  sqlite.close();
}
