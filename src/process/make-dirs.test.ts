import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeDirs } from './make-dirs.ts';

test('it makes the parents too, once, and refuses a file', () => {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-dirs-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  expect([makeDirs(join(dir, 'a/b'), 0o700), makeDirs(join(dir, 'a/b'))]).toEqual([true, false]);
  expect(statSync(join(dir, 'a')).mode & 0o777).toBe(0o700);
  writeFileSync(join(dir, 'file'), '');
  expect(() => makeDirs(join(dir, 'file'))).toThrow('EEXIST');
  expect(() => makeDirs(join(dir, 'file/a'))).toThrow('ENOTDIR');
});

test.runIf(process.platform === 'linux')('a directory under /proc fails at once', () => {
  expect(() => makeDirs('/proc/missing/dir')).toThrow('/proc/missing');
});
