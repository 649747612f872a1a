import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openSqliteStore } from './sqlite.ts';
import { loadSqlite } from './sqlite-binding.ts';
import { storeContract } from './store-contract.fixture.ts';

const Sqlite = await loadSqlite();

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-store-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

describe('SQLite', () => {
  storeContract(async () => {
    const dir = scratch();
    return () => openSqliteStore(dir);
  });

  test('a store from a newer version is refused, untouched', async () => {
    const dir = scratch();
    await (await openSqliteStore(dir)).close();
    const db = new Sqlite(join(dir, 'reprise.db'));
    db.exec('update store_version set version = 999');
    db.close();
    const fingerprint = () =>
      readdirSync(dir).map((name) => [
        name,
        createHash('sha256')
          .update(readFileSync(join(dir, name)))
          .digest('hex'),
      ]);
    const before = fingerprint();
    await expect(openSqliteStore(dir)).rejects.toThrow(/newer version of Reprise \(format 999/);
    expect(fingerprint()).toEqual(before);
  });

  test('a file that is no database is named, and left as it is', async () => {
    const file = join(scratch(), 'reprise.db');
    const content = 'not a database '.repeat(100);
    writeFileSync(file, content);
    await expect(openSqliteStore(join(file, '..'))).rejects.toThrow(file);
    expect(readFileSync(file, 'utf8')).toBe(content);
  });
});
